package kernel

import "os"

// On Windows the home and the temporary folder lie in the user's profile, whose access list they inherit.
func ownedByUser(os.FileInfo) bool { return true }
