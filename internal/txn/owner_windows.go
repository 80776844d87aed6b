package txn

// On Windows a new file takes its folder's access rights.

func (*folder) handOver(string) {}

// HandOver does nothing on Windows.
func HandOver(_, _ string) {}
