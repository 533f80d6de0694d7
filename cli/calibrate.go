package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab"
)

func (a *app) calibrateCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "calibrate --redis URL",
		Short: "Measure a server, and print the [redis] table that models it",
		Long: "Measure a server, and print the [redis] table that models it.\n\n" +
			"It loads one master fully for 0.9 s, and then times GETs at a steady rate.\n" +
			"Run it where the app would run, at about the experiment's rate.",
		Example: `  cachelab calibrate --redis redis://cache.internal:6379
  cachelab calibrate --redis redis://127.0.0.1:6379 --rate 10000 --value-size 4KB >> my.toml`,
		Args: cobra.NoArgs,
	}
	var f redisFlags
	f.add(c, "the server's `URL` or \"embedded\" (see CACHELAB_REDIS_PASSWORD)")
	_ = c.MarkFlagRequired("redis")
	options := lab.DefaultCalibration()
	fields := schema.FieldsOf(&options)
	for _, field := range fields {
		c.Flags().String(field.Key, field.Node().Text, field.Help())
	}
	c.RunE = func(c *cobra.Command, _ []string) error {
		for _, key := range fields.Keys() {
			if err := fields.Set(key, c.Flag(key).Value.String()); err != nil {
				return fmt.Errorf("--%s: %w", key, err)
			}
		}
		return a.withRedis(c, &f, func(redis *lab.Redis) error {
			calibration, err := redis.Calibrate(c.Context(), options)
			if err != nil {
				return blame(err)
			}
			return a.print(calibration.TOML)
		})
	}
	return c
}
