package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// countedReader counts the bytes that are read from it.
type countedReader struct {
	io.Reader
	bytes atomic.Int64
}

func (r *countedReader) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	r.bytes.Add(int64(n))
	return n, err
}

// whileReading shows how much has been read of the stream that it returns, until stop is called.
func (a *app) whileReading(stream io.Reader) (counted io.Reader, stop func()) {
	r := &countedReader{Reader: stream}
	return r, a.whileWorking(func(time.Duration) string { return fmt.Sprintf("Reading: %.0f MB", float64(r.bytes.Load())/1e6) })
}

func (a *app) showsProgress() bool {
	screen, _ := a.stderr.(*os.File)
	return isTerminal(screen)
}

// whileWorking shows a line each second on a terminal, until stop is called.
func (a *app) whileWorking(line func(elapsed time.Duration) string) (stop func()) {
	if !a.showsProgress() {
		return func() {}
	}
	start, ticks, done := time.Now(), time.Tick(time.Second), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		const overLast = "\r" + ansi.EraseLineRight
		defer fmt.Fprint(a.stderr, overLast)
		for {
			select {
			case <-ticks:
				fmt.Fprint(a.stderr, overLast+line(time.Since(start)))
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}
