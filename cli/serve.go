package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"example.com/cachelab/internal/playground"
)

const defaultPort = 8379

func (a *app) serveCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "serve",
		Short: "Serve the playground and the lessons to a browser on this machine",
		Example: `  cachelab serve
  cachelab serve --port 0`,
		Args: cobra.NoArgs,
	}
	port := c.Flags().Uint16("port", defaultPort, "listen on this `PORT` of 127.0.0.1; 0 takes any that is free")
	c.RunE = func(c *cobra.Command, _ []string) error { return blame(a.serve(c.Context(), *port)) }
	return c
}

// serve ends without an error when it is interrupted, since there is no other way to end it.
func (a *app) serve(ctx context.Context, port uint16) error {
	site, err := playground.New(a.extra...)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return fmt.Errorf("%w; choose another port with --port, or any with --port 0", err)
	}
	if err := a.print(fmt.Sprintf("The playground and the lessons are at http://%s/\nCtrl-C stops.\n", listener.Addr())); err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{Handler: site, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // nothing is lost
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
