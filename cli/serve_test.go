package cli

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"regexp"
	"testing"
)

func TestServeListensOnLoopbackUntilItIsInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, stdout := io.Pipe()
	code := make(chan int)
	go func() {
		ended := Run(ctx, []string{"serve", "--port", "0"}, stdout, stdout)
		_ = stdout.Close()
		code <- ended
	}()
	line, _ := bufio.NewReader(printed).ReadString('\n')
	address := regexp.MustCompile(`http://127\.0\.0\.1:(\d+)/`).FindStringSubmatch(line)
	if address == nil {
		t.Fatal(line)
	}
	response, err := http.Get(address[0])
	if err != nil || response.StatusCode != http.StatusOK || response.Body.Close() != nil {
		t.Fatal(response, err)
	}
	_, errs := cachelab(t, 3, "serve", "--port", address[1])
	contains(t, errs, "choose another port")
	cachelab(t, 2, "serve", "--port", "70000")
	if interrupt(); <-code != 0 {
		t.Error("an interruption is how it ends, and no failure")
	}
}
