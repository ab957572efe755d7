// Package faults holds only tests. They build the real binary and kill it, restart its
// PostgreSQL, fill its disks and feed it more than its stated limits. It must fail plainly,
// and the same command, run again, must end as if nothing had happened.
//
// A fault lands when the process is seen to reach some point, never after a fixed time.
package faults
