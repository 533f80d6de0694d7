package notebooks_test

import (
	"fmt"
	"io/fs"

	"example.com/cachelab/notebooks"
)

func Example() {
	lessons, err := fs.Glob(notebooks.FS, "[0-9]*.md")
	fmt.Println(len(lessons), "lessons", err)
	// Output: 10 lessons <nil>
}
