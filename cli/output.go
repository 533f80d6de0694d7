package cli

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/cachelab/lab"
)

// outputFlags say where a command's files go, and which.
type outputFlags struct {
	out    string
	asJSON bool
	save   lab.SaveOptions
}

func (f *outputFlags) add(c *cobra.Command, defaultDir, jsonFile string) {
	c.Flags().StringVar(&f.out, "out", "", "write files to `DIR` (default "+defaultDir+")")
	c.Flags().BoolVar(&f.asJSON, "json", false, "print "+jsonFile+" in place of the table")
	c.Flags().BoolVar(&f.save.NoReport, "no-report", false, "draw no charts")
	c.Flags().BoolVar(&f.save.PNG, "png", false, "draw each chart as PNG as well as SVG")
	c.MarkFlagsMutuallyExclusive("no-report", "png")
}

func (f *outputFlags) dir(name string) string { return cmp.Or(f.out, filepath.Join("results", name)) }

func (a *app) printJSON(text []byte, err error) error {
	if err != nil {
		return blame(err)
	}
	return a.print(string(text))
}
