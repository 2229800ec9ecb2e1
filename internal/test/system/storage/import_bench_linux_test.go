package storage_test

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// BenchmarkImport imports a log of 100,000 records and one of 1,000,000, once each.
func BenchmarkImport(b *testing.B) {
	for _, records := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			command := systest.New(b).Command("import", busyFolder(b, records))
			var printed strings.Builder
			command.Stdout = &printed
			began := time.Now()
			expect.NoError(b, command.Start())
			peak := make(chan int)
			go func() { peak <- watchPeak(command.Process.Pid) }()
			err := command.Wait()
			took := time.Since(began)
			for b.Loop() { // Once is enough. The loop only keeps the benchmark from being run again.
			}
			expect.NoError(b, err)
			if strings.Contains(printed.String(), "skipped") {
				b.Fatalf("%.2000s", &printed)
			}
			cpu := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
			b.ReportMetric(float64(records)/took.Seconds(), "records/s")
			b.ReportMetric(float64(records)/cpu.Seconds(), "records/CPU-s")
			b.ReportMetric(float64(<-peak>>10), "peak-MiB")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// watchPeak gives the most KiB that a process has held, once it ends. Its rusage would count ours, from before the exec.
func watchPeak(pid int) (peak int) {
	for ; ; time.Sleep(50 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, line, alive := strings.Cut(string(status), "VmHWM:")
		if !alive {
			return peak
		}
		_, _ = fmt.Sscan(line, &peak)
	}
}

// busyFolder has 20 bots. A turn is five records: the owner's message, two statuses, interim words and a reply.
func busyFolder(b *testing.B, records int) string {
	const bots = 20
	dir := b.TempDir()
	for i := range bots {
		systest.Plant(b, fmt.Sprintf("%s/bots/bot-%d/bot.json", dir, i), `{"name":"Bot"}`)
	}
	systest.Plant(b, dir+"/logs/direct-messages.jsonl", "")
	file, err := os.Create(dir + "/logs/direct-messages.jsonl")
	expect.NoError(b, err)
	defer file.Close()
	const turn = `{"schema":"bellteam.direct-message.v1","delivery_id":%[1]q,"at":%[4]q,"from":"user","target":%[5]q,"from_identity":%[7]s,"target_identity":%[8]s,"message":%[6]q,"image":false,"delivery":"running"}
{"schema":"bellteam.delivery-status.v1","delivery_id":%[1]q,"at":%[4]q,"delivery":"running"}
{"schema":"bellteam.interim-word.v1","id":%[2]q,"at":%[4]q,"bot":%[5]q,"group_id":%[1]q,"text":%[6]q}
{"schema":"bellteam.direct-message.v1","delivery_id":%[3]q,"at":%[4]q,"from":%[5]q,"target":"user","from_identity":%[8]s,"target_identity":%[7]s,"message":%[6]q,"image":false,"delivery":"delivered"}
{"schema":"bellteam.delivery-status.v1","delivery_id":%[1]q,"at":%[4]q,"delivery":"delivered"}
`
	log, text := bufio.NewWriter(file), strings.Repeat("A sentence of some length. 少し長めの文です。", 4)
	for i := range records / 5 {
		bot, at := fmt.Sprint("bot-", i%bots), time.Unix(1_700_000_000+int64(i), 0).UTC().Format(time.RFC3339)
		fmt.Fprintf(log, turn, uuid.NewString(), uuid.NewString(), uuid.NewString(), at, bot, text,
			`{"id":"user","name":"ユーザー","position":"","role":"オーナー"}`, `{"id":"`+bot+`","name":"Bot","position":"Clerk","role":"Keeps notes"}`)
	}
	expect.NoError(b, log.Flush())
	return dir
}
