//go:build unix

package txn

import (
	"io/fs"
	"os"
	"path"
	"syscall"
)

// Root often works in another user's folders, as through sudo or docker exec.
// What it makes there goes to that user, who could otherwise not read it. A
// failure is ignored, because some file systems have no owners.

func ownerOf(info fs.FileInfo, err error) (uid, gid int) {
	if err != nil {
		return -1, -1
	}
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}

// handOver gives the folder's owner a name that was just made in it, and the
// folders that were made on the way.
func (f *folder) handOver(name string) {
	if os.Geteuid() != 0 {
		return
	}
	f.owner.Do(func() { f.uid, f.gid = ownerOf(f.Stat(".")) })
	if f.uid > 0 {
		for ; name != "."; name = path.Dir(name) {
			info, err := f.Lstat(name)
			if owner, _ := ownerOf(info, err); owner == 0 && (info.IsDir() || !isShared(nil, info)) {
				_ = f.Lchown(name, f.uid, f.gid)
			}
		}
	}
}

// HandOver gives the owner of dir all that root has made under its entry name by
// other means than this package.
func HandOver(dir, name string) {
	if uid, _ := ownerOf(os.Stat(dir)); os.Geteuid() != 0 || uid <= 0 {
		return
	}
	if f, err := openFolder(dir); err == nil {
		defer f.close()
		_ = fs.WalkDir(f.FS(), name, func(p string, _ fs.DirEntry, err error) error {
			f.handOver(p)
			return err
		})
	}
}
