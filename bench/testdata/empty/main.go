// Empty is the baseline of a whole process: what any Go program costs.
package main

func main() {}
