package liveredis

import (
	"context"
	"embed"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"
)

//go:embed lua
var luaFiles embed.FS

// A script is one of the port's atomic commands. The same text serves EVAL and FUNCTION LOAD.
type script struct {
	*redis.Script
	name, source string
	// frees is for those that must work on a full server.
	frees bool
}

// The name's first word is that of the file it shares with its kind.
func newScript(name string, frees bool) *script {
	kind, _, _ := strings.Cut(name, "_")
	shared, _ := luaFiles.ReadFile("lua/" + kind + ".lua") // a test runs every script
	own, _ := luaFiles.ReadFile("lua/" + name + ".lua")
	source := string(shared) + string(own)
	return &script{redis.NewScript(source), name, source, frees}
}

var (
	putScript     = newScript("entry_put", false)
	holdScript    = newScript("entry_hold", true)
	markScript    = newScript("entry_mark", true)
	claimScript   = newScript("entry_claim", false)
	expireScript  = newScript("entry_expire", true)
	releaseScript = newScript("entry_release", true)

	filterBeginScript   = newScript("filter_begin", false)
	filterFillScript    = newScript("filter_fill", false)
	filterEditScript    = newScript("filter_edit", false)
	filterHasScript     = newScript("filter_has", true)
	filterReleaseScript = newScript("filter_release", true)
	filterRestoreScript = newScript("filter_restore", false)

	allScripts = []*script{
		putScript, holdScript, markScript, claimScript, expireScript, releaseScript,
		filterBeginScript, filterFillScript, filterEditScript, filterHasScript, filterReleaseScript, filterRestoreScript,
	}
)

func (s *Server) call(script *script, keys []string, args ...any) *redis.Cmd {
	if s.library != "" {
		return s.client.FCall(uncancelled, s.library+"_"+script.name, keys, args...)
	}
	return script.Run(uncancelled, s.client, keys, args...)
}

// loadFunctions gives the library the run's name, so that two runs can share a server.
func (s *Server) loadFunctions(ctx context.Context) error {
	s.library = "cachelab_" + s.run
	code := "#!lua name=" + s.library + "\n"
	for _, script := range allScripts {
		flags := ""
		if script.frees {
			flags = "'allow-oom'"
		}
		code += fmt.Sprintf("redis.register_function{function_name='%s_%s', flags={%s}, callback=function(KEYS, ARGV)\n%s\nend}\n", s.library, script.name, flags, script.source)
	}
	return s.eachMaster(ctx, func(master *redis.Client) error { return master.FunctionLoad(ctx, code).Err() })
}

func (s *Server) deleteFunctions() error {
	library := s.library
	s.library = ""
	return s.eachMaster(uncancelled, func(master *redis.Client) error { return master.FunctionDelete(uncancelled, library).Err() })
}

// Atomics says how the atomic commands are run.
func (s *Server) Atomics() string {
	if s.library != "" {
		return "functions"
	}
	return "scripts"
}
