// Spends most of its time in hot, which the compiler inlines, and the rest in the standard library.
package main

import (
	"fmt"
	"sort"
	"time"
)

type client struct{ words []string }

func hot(rounds int) int {
	state := 1
	for i := 0; i < rounds; i++ {
		state = state*6364136223846793005 + state>>13 + i
	}
	return state
}

func (c *client) viaLibrary(count int) int {
	c.words = nil
	for i := 0; i < count; i++ {
		c.words = append(c.words, fmt.Sprint(i*7919%1000))
	}
	sort.Strings(c.words)
	return len(c.words)
}

func main() {
	sum := 0
	for end := time.Now().Add(time.Second); time.Now().Before(end); {
		sum += hot(5000000) + new(client).viaLibrary(5000)
	}
	fmt.Println(sum)
}
