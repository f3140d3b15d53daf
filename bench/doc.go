// Package bench measures ctx as a whole. Every benchmark checks its answers, and
// times its baseline in the same run, so its ratios hold on a busy machine:
//
//	go test -run - -bench . ./bench                        100 MB of generated history
//	go test -run - -bench . ./bench -home /some/home       any history, which is only read
//	go test -run - -bench . ./bench -mb 2000 -shape huge   one session
//	go test -run - -bench . ./bench -mb 200 -shape tiny    100,000 sessions
//	go test -run - -bench Grown ./bench -appends 10000     a store grown line by line
//	go test -run - -bench Search ./bench -mb 10000 -root /big/root -timeout 0
//	go test -run - -bench Limits -benchtime 1x ./bench     each stated limit, under a cap
//
// With -root, the store, its vectors and its generated history are kept for the
// next run. With -python, BenchmarkTop also times tantivy. BenchmarkAgainst needs
// -against, and BenchmarkBlame -repo. Hybrid and Embed download the model, and
// Hybrid first embeds the whole store.
//
// A metric named x-NAME is a multiple of the time of the baseline NAME, where
// "empty" is an empty Go program. Of several commands or queries it gives the
// median, and worst-x-NAME the slowest; -v lists them all. The program
// in ./chart draws the ratios.
package bench
