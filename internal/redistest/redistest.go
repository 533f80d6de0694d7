// Package redistest starts throwaway servers for tests, on free loopback ports.
// CACHELAB_TEST_REDIS names another program than redis-server, such as valkey-server.
package redistest

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/cachelab/internal/installed"
)

// A Server is one process, which ends with its test.
type Server struct {
	Port, URL string
	// Client speaks as the default user, with no password.
	Client *redis.Client
	// Kill ends it as a crash would.
	Kill func()

	t         testing.TB
	config    []string
	arguments []string
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// Start starts a server with those lines in its configuration. In them, OTHER_PORT stands for a second free port.
func Start(t testing.TB, config ...string) (s *Server, otherPort string) {
	t.Helper()
	return start(t, config)
}

func start(t testing.TB, config []string, arguments ...string) (s *Server, otherPort string) {
	t.Helper()
	var log string
	for range 5 { // another process may take a port first
		s, otherPort = &Server{Port: freePort(t), t: t, arguments: arguments}, freePort(t)
		for _, line := range config {
			s.config = append(s.config, strings.ReplaceAll(line, "OTHER_PORT", otherPort))
		}
		if log = s.launch(); log == "" {
			s.URL, s.Client = "redis://127.0.0.1:"+s.Port, redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + s.Port})
			t.Cleanup(func() { _ = s.Client.Close() })
			return s, otherPort
		}
	}
	t.Fatalf("the server didn't start:\n%s", log)
	return nil, ""
}

// launch returns the server's log if it fails. It goes by the log, since whoever answers on the port may be a stranger.
func (s *Server) launch() (log string) {
	t := s.t
	program, dir := installed.Program(t, cmp.Or(os.Getenv("CACHELAB_TEST_REDIS"), "redis-server")), t.TempDir()
	config := slices.Concat([]string{"bind 127.0.0.1", "port " + s.Port, `save ""`}, s.config)
	if err := os.WriteFile(filepath.Join(dir, "server.conf"), []byte(strings.Join(config, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	process := exec.Command(program, append([]string{filepath.Join(dir, "server.conf")}, s.arguments...)...)
	process.Dir = dir
	output, err := process.StdoutPipe()
	if process.Stderr = process.Stdout; err == nil {
		err = process.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	s.Kill = sync.OnceFunc(func() { _, _ = process.Process.Kill(), process.Wait() })
	t.Cleanup(s.Kill)
	for lines := bufio.NewScanner(output); lines.Scan(); log += lines.Text() + "\n" {
		if strings.Contains(lines.Text(), "Ready to accept") || strings.Contains(lines.Text(), "+monitor master") {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return ""
		}
	}
	return cmp.Or(log, "it said nothing")
}

// Restart brings a killed server back, empty, on its port.
func (s *Server) Restart() {
	if log := s.launch(); log != "" {
		s.t.Errorf("the server didn't restart:\n%s", log)
	}
}

// Do sends a command that must succeed.
func (s *Server) Do(words ...string) *redis.Cmd {
	s.t.Helper()
	args := make([]any, len(words))
	for i, word := range words {
		args[i] = word
	}
	reply := s.Client.Do(context.Background(), args...)
	if reply.Err() != nil {
		s.t.Fatalf("%v: %v", words, reply.Err())
	}
	return reply
}

// Await waits until something is so. Any goroutine may call it.
func Await(t testing.TB, what string, so func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !so(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("waited in vain until %s", what)
			return
		}
	}
}

// Cluster starts three masters.
func Cluster(t testing.TB) (masters []*Server) {
	t.Helper()
	const slots, count = 16384, 3
	for i := range count {
		s, busPort := Start(t, "cluster-enabled yes", "cluster-port OTHER_PORT")
		s.Do("CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(i*slots/count), strconv.Itoa((i+1)*slots/count-1))
		s.Do("CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(i+1))
		for _, earlier := range masters {
			earlier.Do("CLUSTER", "MEET", "127.0.0.1", s.Port, busPort)
		}
		masters = append(masters, s)
	}
	for _, s := range masters {
		Await(t, "the cluster has formed", func() bool {
			return strings.Contains(s.Client.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
		})
	}
	return masters
}

// Sentinel starts one that watches the master under the name "cache".
func Sentinel(t testing.TB, master *Server, config ...string) *Server {
	t.Helper()
	s, _ := start(t, append([]string{"sentinel monitor cache 127.0.0.1 " + master.Port + " 1"}, config...), "--sentinel")
	return s
}
