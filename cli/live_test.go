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

// A hook is a writer that acts on what it is given.
type hook func(text string)

func (h hook) Write(text []byte) (int, error) {
	h(string(text))
	return len(text), nil
}

func TestAServerThatDiesShowsAsErrorsAndTheResultsAreKept(t *testing.T) {
	server, _ := redistest.Start(t)
	inFolder(t, brief)
	var out bytes.Buffer
	killed := make(chan struct{})
	code := Run(t.Context(), []string{"run", "x.toml", "--redis", server.URL, "--set", "duration=1s", "--no-report"}, &out, hook(func(text string) {
		if strings.Contains(text, "keys under cachelab:") && strings.Contains(text, "It takes") {
			go func() {
				defer close(killed)
				redistest.Await(t, "the run has begun", func() bool { return server.Client.DBSize(t.Context()).Val() > 100 })
				server.Kill()
			}()
		}
	}))
	<-killed
	text, _ := os.ReadFile("results/x/summary.json")
	s, err := results.ParseSummary(text)
	if err != nil || code != exitEnvironment {
		t.Fatal(err, code, &out)
	}
	if last := s.Rows[1]; last.Metrics["redis_errors"].Mean < last.Metrics["requests"].Mean || last.Metrics["hit_ratio"].Mean != 0 {
		t.Errorf("without a server, %v commands failed", last.Metrics["redis_errors"].Mean)
	}
	wantAll(t, out.String(), "The server failed under plain, seed 1:")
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
	try(exitDone, "calibrate", "--redis", server.URL, "--rate", "200", "--duration", "1s")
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
	scraped := make(chan bool, 1)
	code := Run(t.Context(), []string{"run", "x.toml", "--redis", "embedded", "--set", "duration=600ms", "--metrics-addr", "127.0.0.1:0"}, io.Discard, hook(func(text string) {
		url, announced := strings.CutPrefix(strings.TrimSpace(text), "Metrics are at ")
		if !announced {
			return
		}
		go redistest.Await(t, "the metrics show the run, or are gone", func() bool {
			response, err := http.Get(url)
			var body []byte
			if err == nil {
				body, _ = io.ReadAll(response.Body)
				_ = response.Body.Close()
			}
			if err != nil || wanted.Match(body) {
				scraped <- err == nil
			}
			return err != nil || wanted.Match(body)
		})
	}))
	if code != exitDone || !<-scraped {
		t.Errorf("exit code %d, or no metrics", code)
	}
}
