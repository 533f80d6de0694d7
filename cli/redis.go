package cli

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/spf13/cobra"

	"example.com/cachelab/lab"
)

// redisFlags say how to reach a real server.
type redisFlags struct {
	lab.RedisOptions
	ca, cert, key string
}

func (f *redisFlags) add(c *cobra.Command, usage string) {
	flags := c.Flags()
	flags.StringVar(&f.URL, "redis", "", usage)
	flags.StringVar(&f.ca, "tls-ca", "", "trust the certificates in this `FILE`, for rediss://")
	flags.StringVar(&f.cert, "tls-cert", "", "show the server the certificate in this `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "the `FILE` with that certificate's key")
	flags.BoolVar(&f.Crowd, "crowd", false, "allow over half of the server's free memory or connections")
	c.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	_ = c.RegisterFlagCompletionFunc("redis", cobra.FixedCompletions([]string{lab.Embedded}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *redisFlags) certificates() (*tls.Config, error) {
	if f.ca == "" && f.cert == "" {
		return nil, nil
	}
	config := new(tls.Config)
	if f.ca != "" {
		text, err := os.ReadFile(f.ca)
		if config.RootCAs = x509.NewCertPool(); err != nil || !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, errors.Join(fmt.Errorf("--tls-ca: found no PEM certificate in %s", f.ca), err)
		}
	}
	if f.cert != "" {
		pair, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// withRedis connects, and hangs up afterwards.
func (a *app) withRedis(c *cobra.Command, f *redisFlags, use func(*lab.Redis) error) (err error) {
	f.Password, f.SentinelPassword = os.Getenv("CACHELAB_REDIS_PASSWORD"), os.Getenv("CACHELAB_SENTINEL_PASSWORD")
	if f.TLS, err = f.certificates(); err != nil {
		return err
	}
	redis, err := lab.Connect(c.Context(), f.RedisOptions)
	if err != nil {
		return blame(err)
	}
	defer func() {
		if err := redis.Close(); err != nil {
			a.say(err.Error())
		}
	}()
	return use(redis)
}

var credentials = regexp.MustCompile(`(?i)(rediss?:/*|unix:/*).*@|(password=)[^\s"]*`)

// withoutPasswords is for errors, which quote a URL that was given in the wrong place.
func withoutPasswords(text string) string {
	return credentials.ReplaceAllStringFunc(text, func(secret string) string {
		if parts := credentials.FindStringSubmatch(secret); parts[1] != "" {
			return parts[1] + "***@"
		}
		return "password=***"
	})
}
