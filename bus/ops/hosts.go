package ops

import (
	"encoding/json"
	"strconv"
)

// Parts of an Address.
const (
	// LocalHost is the host of the kernel that callers reach.
	LocalHost  = "local"
	AnyReplica = "any"
)

// Address chooses the processes that may serve a stateless operation.
type Address struct{ Host, Replica string }

// At returns the operation as served at one address only. Calling it wakes nothing.
func (op Op[In, Out]) At(host, replica string) Op[In, Out] {
	addressed := *op.Spec
	addressed.Address = &Address{Host: host, Replica: replica}
	return Op[In, Out]{&addressed}
}

// InstanceName names one process of a service: session, session.2, session.3 and so on.
func InstanceName(service string, replica int) string {
	if replica == 0 {
		return service
	}
	return service + "." + strconv.Itoa(replica+1)
}

// The operations that find a session its process, and carry files between that process and its callers.
var (
	// Locate makes some instance of the session service answer for the caller's session.
	Locate = Define[LocateIn, None](Spec{Name: "locate", Scope: Stateless})
	// Room says how many more sessions a host would take.
	Room = Define[None, int](Spec{Name: "room", Scope: Stateless})
	// Deposit copies files of this host into a worker's object store.
	Deposit = Define[Shipment, Shipment](Spec{Name: "deposit", Scope: Stateless})
	// Collect moves files from a worker's object store to this host.
	Collect = Define[Shipment, None](Spec{Name: "collect", Scope: Stateless})
)

// LocateIn is the input of Locate.
type LocateIn struct {
	// Operation is the one that the caller wants to run.
	Operation string `json:"operation,omitempty"`
	// Create accepts a session that does not exist yet. The operation's input then says where it can run.
	Create bool            `json:"create,omitempty"`
	Input  json.RawMessage `json:"input,omitempty"`
	// Placed says that the session has just been given to this host, so that an older one of its name is void.
	Placed bool `json:"placed,omitempty"`
	// Note is for the answer of the operation that starts the session.
	Note string `json:"note,omitempty"`
}

// Shipment is files on their way between a worker and the callers' host.
type Shipment struct {
	Worker string `json:"worker" is:"required"`
	Files  []File `json:"files"`
}

// File is a path on the callers' host, and the object that holds its content.
type File struct {
	Path   string `json:"path"`
	Object string `json:"object,omitempty"`
}

// FileBucket is the object store of a worker.
func FileBucket(worker string) string { return "files-" + worker }
