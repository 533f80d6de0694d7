package cli

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/cachelab/internal/redistest"
	"example.com/cachelab/lab/results"
	"example.com/cachelab/strategies"
)

const brief = `
duration = "300ms"
seeds = 1
data.rows = 200
redis.max_keys = 50
workload = [{ writes = 0.1 }]
strategy = [{ name = "plain" }, { use = ["lease"] }]
`

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestALiveRunSaysWhatItIsAndComparesWithASimulatedOne(t *testing.T) {
	inFolder(t, brief)
	out, errs := cachelab(t, exitDone, "run", "x.toml", "--redis", "embedded", "--out", "live")
	wantAll(t, errs, "Running 2 cells live on miniredis, one at a time. That takes 600ms", "with keys under cachelab:")
	wantAll(t, out, "live on miniredis", "overrides [redis]: shards, network", "max_keys = 50 did not apply", "scheduled arrival", "total_commands_processed")

	cachelab(t, exitDone, "run", "x.toml", "--out", "simulated")
	var compared bytes.Buffer
	Run(t.Context(), []string{"compare", "simulated", "live", "--out", "both"}, &compared, &compared)
	wantAll(t, compared.String(), "simulated", "live", "lease")
	chart, _ := os.ReadFile("both/charts/db-load.svg")
	wantAll(t, string(chart), "simulated", "live")
}

func TestFlagsOfTheOtherKindOfRunAreRefused(t *testing.T) {
	inFolder(t, brief)
	for args, want := range map[string]string{
		"--metrics-addr 127.0.0.1:0":           "needs --redis",
		"--redis embedded --jobs 2":            "one at a time",
		"--redis embedded --shard 1/2":         "--shard can't go with --redis",
		"--redis embedded --metrics-addr 9464": "HOST:PORT",
		"--redis=":                             "can't be read",
		"--redis redis://":                     "can't be read",
	} {
		_, errs := cachelab(t, exitBadInput, append([]string{"run", "x.toml"}, strings.Fields(args)...)...)
		wantAll(t, errs, want)
	}
}

func TestAServerThatCannotBeReachedIsTheEnvironmentsFailure(t *testing.T) {
	inFolder(t, brief)
	mute, err := net.Listen("tcp", "127.0.0.1:0") // it never accepts, so nothing answers
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = mute.Close() }()
	_, errs := cachelab(t, exitEnvironment, "run", "x.toml", "--redis", "redis://"+mute.Addr().String()+"?read_timeout=100ms")
	wantAll(t, errs, "can't use Redis at "+mute.Addr().String())
	if _, err := os.Stat("results"); err == nil {
		t.Error("it left results")
	}
}

// An interlude hears a live run's news, and acts at the first request that the mechanism "act" meets after the rehearsal.
type interlude struct {
	news string
	do   func()
}

func (i *interlude) Write(text []byte) (int, error) {
	i.news += string(text)
	return len(text), nil
}

func (i *interlude) Install(s *strategies.Stack) {
	s.Door = append(s.Door, func(*strategies.Call) error {
		if strings.Contains(i.news, "It takes") && i.do != nil {
			i.do()
			i.do = nil
		}
		return nil
	})
}

func (i *interlude) run(t *testing.T, stdout io.Writer, args string) (code int) {
	act := strategies.Mechanism{Name: "act", New: func(strategies.Setup) strategies.Settings { return i }}
	return Run(t.Context(), strings.Fields("run x.toml --no-report "+args), stdout, i, act)
}

func TestAServerThatDiesShowsAsErrorsAndTheResultsAreKept(t *testing.T) {
	server, _ := redistest.Start(t)
	inFolder(t, brief)
	var out bytes.Buffer
	code := (&interlude{do: server.Kill}).run(t, &out, "--strategy act --strategy lease --redis "+server.URL)
	text, _ := os.ReadFile("results/x/summary.json")
	s, err := results.ParseSummary(text)
	if err != nil || code != exitEnvironment {
		t.Fatal(err, code, &out)
	}
	if last := s.Rows[1]; last.Metrics["redis_errors"].Mean < last.Metrics["requests"].Mean || last.Metrics["hit_ratio"].Mean != 0 {
		t.Errorf("without a server, %v commands failed", last.Metrics["redis_errors"].Mean)
	}
	wantAll(t, out.String(), "The server failed under act, seed 1:")
}

func TestAPasswordReachesNoOutput(t *testing.T) {
	const secret = "hunter2"
	server, _ := redistest.Start(t, "requirepass "+secret)
	inFolder(t, brief)
	at := "@127.0.0.1:" + server.Port
	var all string
	try := func(code int, args ...string) {
		t.Helper()
		out, errs := cachelab(t, code, args...)
		all += out + errs
	}
	try(exitDone, "run", "x.toml", "--redis", "redis://:"+secret+at)
	try(exitEnvironment, "run", "x.toml", "--redis", "redis://:"+secret+"x"+at)
	try(exitEnvironment, "run", "x.toml", "--redis", "redis://"+secret+at)
	for _, url := range []string{
		"redis://:" + secret + "%zz" + at, "redis://:" + secret + "/x" + at, "redis://u:1/" + secret + at, "redis://u:1#" + secret + at, "redis://u:1?" + secret + at,
		":" + secret + at, "http://:" + secret + at, "redis://:" + secret + at + "/x", "redis://:" + secret + at + "?colour=red",
		"redis://" + at[1:] + "?master_name=cache&password=a&" + secret,
	} {
		try(exitBadInput, "run", "x.toml", "--redis", url)
	}
	try(exitBadInput, "run", "redis://:"+secret+at)
	try(exitBadInput, "calibrate", "redis://:"+secret+at)
	try(exitBadInput, "calibrate", "-redis=redis://:"+secret+at)
	t.Setenv("CACHELAB_REDIS_PASSWORD", secret)
	try(exitDone, "run", "x.toml", "--redis", server.URL, "--strategy", "plain", "--no-report", "--out", "results/y")
	// A busy machine may be too slow for any rate, and that refusal must not tell either.
	var calibrated bytes.Buffer
	if Run(t.Context(), []string{"calibrate", "--redis", server.URL, "--rate", "200", "--duration", "1s"}, &calibrated, &calibrated) != exitDone {
		contains(t, calibrated.String(), "--rate")
	}
	all += calibrated.String()
	_ = filepath.WalkDir("results", func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path)
		all += string(text)
		return nil
	})
	if line := regexp.MustCompile(".*" + secret + ".*").FindString(all); line != "" || !strings.Contains(all, "hit_ratio") {
		t.Errorf("the password shows in %q", line)
	}
}

func TestTLSChecksTheServersCertificate(t *testing.T) {
	inFolder(t, brief)
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	lender.Close()
	key, _ := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	write(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	write(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	dir, _ := os.Getwd()
	_, port := redistest.Start(t, "tls-port OTHER_PORT", "tls-auth-clients no", `tls-cert-file "`+dir+`/cert.pem"`, `tls-key-file "`+dir+`/key.pem"`)

	_, errs := cachelab(t, exitEnvironment, "run", "x.toml", "--redis", "rediss://127.0.0.1:"+port)
	wantAll(t, errs, "certificate")
	s := summary(t, exitDone, "x.toml", "--redis", "rediss://127.0.0.1:"+port, "--tls-ca", "cert.pem", "--tls-cert", "cert.pem", "--tls-key", "key.pem", "--strategy", "local-cache")
	if s.Rows[0].Metrics["notices"].Mean == 0 {
		t.Error("no message came over TLS")
	}
}

func TestMetricsAreServedWhileTheRunLasts(t *testing.T) {
	inFolder(t, brief)
	wanted := regexp.MustCompile(`(?s)cachelab_db_reads_total\{point="",strategy="plain"\} [1-9].*cachelab_latency_seconds_count\{point="",strategy="plain"\} [1-9]`)
	var body []byte
	var scrape interlude
	scrape.do = func() {
		if response, err := http.Get(regexp.MustCompile(`http://127\S+`).FindString(scrape.news)); err == nil {
			body, _ = io.ReadAll(response.Body)
			_ = response.Body.Close()
		}
	}
	if code := scrape.run(t, io.Discard, "--strategy plain --strategy act --redis embedded --metrics-addr 127.0.0.1:0"); code != exitDone || !wanted.Match(body) {
		t.Errorf("exit code %d, with the metrics:\n%s", code, body)
	}
}
