package condition

import (
	"time"

	"kube-aws/credentials/summary"
)

// All lists every condition, the gravest first.
func All() []Condition {
	return []Condition{
		ControlPlaneUp, EtcdCorrupt, EtcdQuotaUsed, EtcdMembersDown, SnapshotMinutesLate,
		NodesLeftUnhealed, HealingMinutesSilent, GroupsCannotLaunch, DrainsBlocked, AddonsNotApplied,
		CertificateDaysLeft, ImageDaysLeft, StackStuck, ProtectionMissing, WorkUnfinished, ChecksFailing,
		CertificateLacksName, Drift, NobodyIsTold,
	}
}

// The control plane and etcd.
var (
	ControlPlaneUp = Condition{
		Name:  "ControlPlaneUp",
		Wrong: "No controller reports a ready API server.",
		Remedy: "Run `kube-aws nodes` to see the controllers and etcd's members. " +
			"If the API works, read `journalctl -u kube-aws-alerts` on a controller.",
		// An update that replaces etcd's only member stops the API for some minutes.
		Direction: Below, Threshold: 1, For: 10 * time.Minute, SilenceFires: true,
	}
	EtcdCorrupt = Condition{
		Name:  "EtcdCorrupt",
		Wrong: "etcd's members disagree about their data (alarm CORRUPT).",
		Remedy: "Find a snapshot from before the alarm with `kube-aws etcd snapshots`, " +
			"and go back to it with `kube-aws etcd restore SNAPSHOT`.",
		Direction: Above, For: 2 * time.Minute,
	}
	EtcdQuotaUsed = Condition{
		Name:      "EtcdQuotaUsed",
		Wrong:     "An etcd member has nearly filled its quota, and writes stop at 100%.",
		Remedy:    "Delete objects, or raise quota-backend-bytes in etcd.flags and run `kube-aws update stack`.",
		Direction: Above, Threshold: 80, For: 5 * time.Minute,
	}
	EtcdMembersDown = Condition{
		Name:  "EtcdMembersDown",
		Wrong: "An etcd member is down, has no quorum or does not report its health.",
		Remedy: "Read `journalctl -u etcd -u 'kube-aws-*'` on that member's node. " +
			"`kube-aws nodes replace INSTANCE` gives it a new node with the same data.",
		// Healing gets its turn first.
		Direction: Above, For: 20 * time.Minute,
	}
	SnapshotMinutesLate = Condition{
		Name:  "SnapshotMinutesLate",
		Wrong: "etcd's scheduled snapshot is late.",
		Remedy: "`kube-aws etcd snapshot` takes one, or says why it cannot. " +
			"If that works, read `journalctl -u kube-aws-etcd-agent` on etcd's leader.",
		// The threshold covers a change of leader and a large upload.
		Direction: Above, Threshold: 30, For: 5 * time.Minute,
	}
)

// The nodes and what runs on them.
var (
	NodesLeftUnhealed = Condition{
		Name:      "NodesLeftUnhealed",
		Wrong:     "An instance is unwell and healing does not replace it, or the control plane keeps stopping.",
		Remedy:    "Repair the instance, or replace it with `kube-aws nodes replace INSTANCE`.",
		Direction: Above, For: 10 * time.Minute,
	}
	HealingMinutesSilent = Condition{
		Name:   "HealingMinutesSilent",
		Wrong:  "Healing has stopped reporting, so unwell instances are not replaced.",
		Remedy: "The API or etcd may be down; if not, read `journalctl -u kube-aws-heal` on a controller.",
		// Three minutes pass between two reports, and two more before another controller takes over.
		Direction: Above, Threshold: 7, For: 10 * time.Minute,
	}
	GroupsCannotLaunch = Condition{
		Name:      "GroupsCannotLaunch",
		Wrong:     "A group is short of instances, and its launches fail.",
		Remedy:    "Remove the cause, or change the group in cluster.yaml and run `kube-aws update stack`.",
		Direction: Above, For: 15 * time.Minute,
	}
	DrainsBlocked = Condition{
		Name: "DrainsBlocked",
		Wrong: "A node cannot be drained, the pods that left a node do not run again, " +
			"or a failed node is kept for its data.",
		Remedy: "Run `kube-aws status` to see which. " + BlockedDrainRemedy + " A kept node stays even then: " +
			"save its data, and run `kubectl annotate node INSTANCE kube-aws/erase-data=true`.",
		Direction: Above, For: 5 * time.Minute,
	}
	AddonsNotApplied = Condition{
		Name:      "AddonsNotApplied",
		Wrong:     "The controllers cannot apply the deployed add-ons, or delete what the manifests no longer have.",
		Remedy:    "Read `journalctl -u kube-aws-follow-addons` on the controllers.",
		Direction: Above, For: 15 * time.Minute,
	}
)

// What comes to an end.
var (
	CertificateDaysLeft = Condition{
		Name:  "CertificateDaysLeft",
		Wrong: "A deployed certificate expires soon, or has expired.",
		Remedy: "Run `kube-aws render credentials --renew`, or `--renew-cas` for a CA, " +
			"and then `kube-aws update credentials`.",
		Direction: Below, Threshold: summary.WarningDays, For: 5 * time.Minute,
	}
	ImageDaysLeft = Condition{
		Name:      "ImageDaysLeft",
		Wrong:     "A group's AMI is near its end or gone, and no node can launch from one that is gone.",
		Remedy:    "Run `kube-aws pin --update`, `kube-aws render stack` and `kube-aws update stack`.",
		Direction: Below, Threshold: 30, For: 5 * time.Minute,
	}
)

// The stack.
var (
	StackStuck = Condition{
		Name:      "StackStuck",
		Wrong:     "The stack is stuck, or an update has been running for more than a day.",
		Remedy:    "Run `kube-aws recover` to see why and to repair it.",
		Direction: Above, For: 10 * time.Minute,
	}
	ProtectionMissing = Condition{
		Name:   "ProtectionMissing",
		Wrong:  "The stack lacks its termination protection or its stack policy.",
		Remedy: "Run `kube-aws update stack` to restore it.",
		// Some commands lift a protection for a moment.
		Direction: Above, For: time.Hour,
	}
	WorkUnfinished = Condition{
		Name:      "WorkUnfinished",
		Wrong:     "An update, a rotation of credentials, or a growth or restore of etcd was begun and not finished.",
		Remedy:    "Take the next step that `kube-aws status` names.",
		Direction: Above, For: 24 * time.Hour,
	}
	ChecksFailing = Condition{
		Name:      "ChecksFailing",
		Wrong:     "The controllers cannot take some of their measures, so other alarms may miss a problem.",
		Remedy:    "Read `journalctl -u kube-aws-alerts` on a controller.",
		Direction: Above, For: 30 * time.Minute,
	}
)

// What only `status --check` can tell.
var (
	CertificateLacksName = Condition{
		Name:    "CertificateLacksName",
		Wrong:   "The API server's certificate lacks one of the API's names.",
		Remedy:  "Run `kube-aws render credentials`, then `kube-aws update credentials`.",
		NoAlarm: "The controllers are not told the API's names. Only an update adds a name, and that update warns.",
	}
	Drift = Condition{
		Name:    "Drift",
		Wrong:   "Resources were changed outside CloudFormation.",
		Remedy:  "Undo that, or put it into cluster.yaml.",
		NoAlarm: "Finding drift takes the right to read every resource, which no node has. Use `status --drift`.",
	}
	NobodyIsTold = Condition{
		Name:    "NobodyIsTold",
		Wrong:   "Alerts are on, but nobody would be told of an alarm.",
		Remedy:  "Confirm a subscription, or repair the topic.",
		NoAlarm: "Its alarm would reach nobody either.",
	}
)
