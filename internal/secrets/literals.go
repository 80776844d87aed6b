package secrets

import (
	"iter"
	"strings"
)

// literals finds many strings of three bytes or more in one pass over a text.
type literals struct {
	words []string
	next  []int32        // the word before this one in its bucket, plus one
	heads [1 << 15]int32 // the last word of each bucket, plus one
}

func bucket(s string) uint32 {
	return (uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16) * 2654435761 >> 17
}

// add gives word the next index, counting from zero.
func (l *literals) add(word string) {
	head := &l.heads[bucket(word)]
	l.words, l.next = append(l.words, word), append(l.next, *head)
	*head = int32(len(l.words))
}

// in yields the offset and the word's index for each occurrence, in text order.
func (l *literals) in(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := 0; at+3 <= len(text); at++ {
			for n := l.heads[bucket(text[at:])]; n > 0; n = l.next[n-1] {
				if strings.HasPrefix(text[at:], l.words[n-1]) && !yield(at, int(n-1)) {
					return
				}
			}
		}
	}
}
