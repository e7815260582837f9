package config

// The roles of a cluster's instances, as tags, credentials and rendered files spell them.
const (
	EtcdRole       = "etcd"
	ControllerRole = "controller"
	WorkerRole     = "worker"
)
