// Package handover lets event streams outlive the gateway that opened them.
//
// The supervisor runs a Holder, which keeps a copy of each stream's descriptor and a table in shared
// memory. One gateway at a time has a Lease on the table, and records each write in it, with a note of
// its own on where the stream stands. That costs no system call, and survives kill -9. The next
// gateway gets the descriptors and the notes.
//
// A gateway can die between a write and its record. On Linux the kernel's count of the socket's
// bytes says whether the write happened. Where that cannot be told, or only part was written, the
// stream is closed, so that its client reconnects rather than reads a torn event.
//
// A supervisor may be older than its gateway, so the table and the messages never change.
package handover

import (
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// Capacity is how many streams can be open at once.
const Capacity = 4096

// MaxNote is the length of the longest note, in bytes.
const MaxNote = 239

// A table's pages take memory only once they are used, and slots are used from the front.
type table [Capacity]slot

const tableBytes = int(unsafe.Sizeof(table{}))

// A slot is one stream's state. It has two records, so that one is whole at whatever point the
// gateway dies.
type slot struct {
	// step grows by one as a write begins and again as it ends, so it is odd during one.
	step    atomic.Uint64
	records [2]record
}

// A record is a stream's state between two writes.
type record struct {
	// written is the kernel's count of the socket's bytes.
	written uint64
	length  uint8
	note    [MaxNote]byte
}

func (s *slot) current() *record { return &s.records[s.step.Load()/2%2] }
func (s *slot) next() *record    { return &s.records[(s.step.Load()/2+1)%2] }

func (s *slot) reset(written uint64) {
	s.step.Store(0)
	s.records[0] = record{written: written}
}

func (s *slot) begin(size int, note string) {
	next := s.next()
	next.written = s.current().written + uint64(size)
	next.length = uint8(copy(next.note[:], note))
	s.step.Add(1)
}

func (s *slot) commit()   { s.step.Add(1) }
func (s *slot) rollBack() { s.step.Store(s.step.Load() - 1) }

// settle ends a write that was under way, if the kernel's count shows that all or none of it was done.
func (s *slot) settle(count func() (uint64, bool)) (whole bool) {
	if s.step.Load()%2 == 0 {
		return true
	}
	switch written, known := count(); {
	case known && written == s.next().written:
		s.commit()
	case known && written == s.current().written:
		s.rollBack()
	default:
		return false
	}
	return true
}

func mapTable(file *os.File) (_ *table, unmap func() error, _ error) {
	memory, err := syscall.Mmap(int(file.Fd()), 0, tableBytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return nil, nil, fmt.Errorf("map the table of streams: %w", err)
	}
	return (*table)(unsafe.Pointer(&memory[0])), func() error { return syscall.Munmap(memory) }, nil
}
