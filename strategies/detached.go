package strategies

// detached returns a step that runs another in the background, and waits for
// its Subject. The work goes on if the caller times out.
func detached(step Step) Step {
	return func(c *Call) error {
		if err := c.Err(); err != nil {
			return err
		}
		var (
			done    = c.NewSignal()
			subject Subject
			result  error
		)
		err := c.Go(func(background *Call) error {
			result = step(background)
			subject = background.Subject
			done.Broadcast()
			return result
		})
		if err == nil {
			err = c.Await(done)
		}
		if err != nil {
			return err
		}
		c.Subject = subject
		return result
	}
}
