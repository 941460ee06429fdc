//! The system calls that Landlock does not see, or sees only on the newest kernels.

use std::collections::BTreeMap;

use anyhow::Result;
use libc::{c_int, c_long};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::{Confinement, Network, Role};

// Calls from Linux 6.6 on, which libc does not name everywhere. They have these numbers on every architecture.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;
const FS_IOC_FSSETXATTR: u64 = 0x401c_5820;
/// The bits of a socket's type that are no flags.
const SOCKET_TYPE: u64 = 0xf;

/// They change a file's mode, owner, times or attributes. A filter cannot see which file, so they do nothing anywhere,
/// and report success: `touch` and `cp -p` go on working in the copy.
const OF_METADATA: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    SETXATTRAT,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    REMOVEXATTRAT,
    FILE_SETATTR,
];
/// Their older forms.
#[cfg(target_arch = "x86_64")]
const OF_METADATA_HERE: &[c_long] =
    &[libc::SYS_chmod, libc::SYS_chown, libc::SYS_lchown, libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const OF_METADATA_HERE: &[c_long] = &[];

/// They reach what processes share without a path. An `io_uring` would make calls that no filter sees.
const OF_SHARED_OBJECTS: &[c_long] = &[
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_io_uring_setup,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_msgctl,
    libc::SYS_msgrcv,
    libc::SYS_msgsnd,
    libc::SYS_semctl,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_shmat,
    libc::SYS_shmctl,
];
/// A Go program signals its own threads with `tgkill`, so only Landlock can limit that one.
const OF_SIGNALS: &[c_long] =
    &[libc::SYS_kill, libc::SYS_pidfd_send_signal, libc::SYS_rt_sigqueueinfo, libc::SYS_tkill];

/// For each call, the cases in which it is caught. With none, it always is.
type Calls = BTreeMap<c_long, Vec<SeccompRule>>;

pub fn restrict(confinement: &Confinement) -> Result<()> {
    fail_with(0, always(OF_METADATA).chain(always(OF_METADATA_HERE)).collect())?;
    fail_with(libc::EACCES, refused(confinement)?)
}

fn refused(&Confinement { network, role, .. }: &Confinement) -> Result<Calls> {
    let mut calls: Calls = always(OF_SHARED_OBJECTS).collect();
    let requests = [libc::FS_IOC_SETFLAGS as _, FS_IOC_FSSETXATTR, libc::TIOCSTI as _];
    calls.insert(libc::SYS_ioctl, any(requests.map(|request| vec![(1, Eq, request)]))?);
    if role != Role::Terraform {
        calls.extend(always(OF_SIGNALS));
    }
    if network == Network::Open {
        return Ok(calls);
    }
    calls.insert(libc::SYS_socket, other_sockets(network, role)?);
    // One of such a pair can send to any address.
    calls.insert(libc::SYS_socketpair, any([libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| vec![is_of_type(kind)]))?);
    // With TCP Fast Open, sending connects.
    for (call, flags) in [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)] {
        let flag = libc::MSG_FASTOPEN as u64;
        calls.insert(call, any([vec![(flags, MaskedEq(flag), flag)]])?);
    }
    if (network, role) == (Network::Closed, Role::Provider) {
        calls.extend(always(&[libc::SYS_connect]));
    }
    Ok(calls)
}

/// Every socket but a stream of a family that the process needs. Of the internet's protocols, Landlock knows only TCP.
fn other_sockets(network: Network, role: Role) -> Result<Vec<SeccompRule>> {
    let mut families = Vec::new();
    if role != Role::Command {
        families.push(libc::AF_UNIX);
    }
    if network != Network::Closed {
        families.extend([libc::AF_INET, libc::AF_INET6]);
    }
    if families.is_empty() {
        return Ok(Vec::new());
    }
    let other_family = families.into_iter().map(|family| (0, Ne, family as u64)).collect();
    let other_protocol = vec![(2, Ne, 0), (2, Ne, libc::IPPROTO_TCP as u64)];
    let other_types = (libc::SOCK_STREAM + 1..=SOCKET_TYPE as c_int).map(|kind| vec![is_of_type(kind)]);
    any(other_types.chain([other_family, other_protocol]))
}

/// An argument's index, and how it compares to a value.
type Condition = (u8, SeccompCmpOp, u64);

fn is_of_type(kind: c_int) -> Condition {
    (1, MaskedEq(SOCKET_TYPE), kind as u64)
}

fn always(calls: &[c_long]) -> impl Iterator<Item = (c_long, Vec<SeccompRule>)> {
    calls.iter().map(|&call| (call, Vec::new()))
}

/// A case holds if all of its conditions do.
fn any(cases: impl IntoIterator<Item = Vec<Condition>>) -> Result<Vec<SeccompRule>> {
    let condition = |(index, operator, value)| SeccompCondition::new(index, SeccompCmpArgLen::Dword, operator, value);
    let rule = |case: Vec<Condition>| Ok(SeccompRule::new(case.into_iter().map(condition).collect::<Result<_, _>>()?)?);
    cases.into_iter().map(rule).collect()
}

/// From now on these calls are not made, and return this error number.
fn fail_with(error: c_int, calls: Calls) -> Result<()> {
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, SeccompAction::Errno(error as u32), architecture)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
