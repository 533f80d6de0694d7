package lab

// In these scenes each mechanism is shown curing its problem, and failing in the way that it is known to.

// racing has readers and writers on a few busy rows.
const racing = `
duration = "20s"
data.rows = 50
workload = [{ rate = 3_000, writes = 0.05 }]
strategy = [{ ttl = "5s" }]`

// herd has one row, read 1,000 times a second, that takes 100 ms to load and expires ten times.
const herd = instantRedis + `
duration = "21500ms"
warmup = "500ms"
data = { rows = 1, start = "cold" }
db = { workers = 500, query = "100ms" }
workload = [{ rate = 1_000 }]
strategy = [{ ttl = "1900ms" }]`

// attacked has users, and an attack from the start.
const attacked = `
duration = "10s"
data.rows = 20_000
workload = [{ name = "users" }, { kind = "attack", rate = 10_000 }]`

// quiet has rows that are read often and written seldom, so that whatever a write leaves behind stays.
const quiet = `
duration = "60s"
data.rows = 2_000
workload = [{ rate = 2_000, skew = 0, writes = 0.01 }]
strategy = [{ ttl = "30s" }]`

// during adds one event to a scene.
func during(scene, kind, at, until, keys string) string {
	return scene + "\n[[event]]\nkind = '" + kind + "'\nat = '" + at + "'\nuntil = '" + until + "'\n" + keys
}
