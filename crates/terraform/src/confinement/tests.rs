//! Each test tries something on a confined thread, against files and sockets that it has set up itself.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::fs::{self, File, Permissions};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener, UnixStream};
use std::time::UNIX_EPOCH;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::{TempDir, tempdir};

use super::*;

fn confined(folder: &TempDir, role: Role, network: Network) -> Confinement {
    assert_eq!(Support::of_this_kernel(), Support::FilesAndNetwork, "these tests need Landlock, in Linux 6.7");
    Confinement { support: Support::FilesAndNetwork, folder: folder.path().into(), network, role }
}

/// Whether it succeeds under Landlock and seccomp, and under seccomp alone, which is all that an older kernel has.
fn succeeds(confinement: &Confinement, work: impl Fn() -> io::Result<()> + Sync) -> [bool; 2] {
    let filtered = || seccomp::restrict(confinement).map(|()| work().is_ok()).unwrap();
    [confinement.on_confined_thread(&work).is_ok(), thread::scope(|scope| scope.spawn(filtered).join().unwrap())]
}

#[test]
fn a_real_file_keeps_its_content_mode_and_times() {
    let [copy, home] = [tempdir().unwrap(), tempdir().unwrap()];
    let [link, real] = [&copy, &home].map(|folder| folder.path().join("key"));
    fs::write(&real, "real").unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o600)).unwrap();
    symlink(&real, &link).unwrap();
    let before = fs::metadata(&real).unwrap();

    let confinement = confined(&copy, Role::Command, Network::Closed);
    for path in [&link, &real] {
        assert!(confinement.on_confined_thread(|| fs::write(path, "changed")).is_err());
        let change_metadata = || {
            fs::set_permissions(path, Permissions::from_mode(0o777))?;
            File::open(path)?.set_permissions(Permissions::from_mode(0o777))?;
            File::open(path)?.set_modified(UNIX_EPOCH)
        };
        confinement.on_confined_thread(change_metadata).unwrap();
    }
    let after = fs::metadata(&real).unwrap();
    assert_eq!((after.permissions(), after.modified().unwrap()), (before.permissions(), before.modified().unwrap()));
    confinement.on_confined_thread(|| fs::write(copy.path().join("own"), "")).unwrap();
}

#[test]
fn a_command_reaches_one_tcp_port_and_no_other_socket() {
    let [copy, home] = [tempdir().unwrap(), tempdir().unwrap()];
    let [allowed, other] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let [stream, datagram] = ["stream", "datagram"].map(|name| home.path().join(name));
    let nameless = SocketAddr::from_abstract_name(stream.as_os_str().as_encoded_bytes()).unwrap();
    let _streams = [UnixListener::bind(&stream).unwrap(), UnixListener::bind_addr(&nameless).unwrap()];
    let _datagrams = UnixDatagram::bind(&datagram).unwrap();

    let confinement = confined(&copy, Role::Command, Network::Port(allowed.local_addr().unwrap().port()));
    assert_eq!(succeeds(&confinement, || TcpStream::connect(allowed.local_addr()?).map(drop)), [true, true]);
    assert_eq!(succeeds(&confinement, || TcpStream::connect(other.local_addr()?).map(drop)), [false, true]);
    let closed: [&(dyn Fn() -> io::Result<()> + Sync); 4] = [
        &|| UdpSocket::bind("127.0.0.1:0")?.send_to(b"", udp.local_addr()?).map(drop),
        &|| UnixStream::connect(&stream).map(drop),
        &|| UnixStream::connect_addr(&nameless).map(drop),
        &|| UnixDatagram::pair()?.0.send_to(b"", &datagram).map(drop),
    ];
    for reach in closed {
        reach().unwrap();
        assert_eq!(succeeds(&confinement, reach), [false, false]);
    }
}

#[test]
fn a_provider_listens_and_only_terraform_connects() {
    let copy = tempdir().unwrap();
    let socket = copy.path().join("socket");
    let [provider, terraform] = [Role::Provider, Role::Terraform].map(|role| confined(&copy, role, Network::Closed));
    let _listener = provider.on_confined_thread(|| UnixListener::bind(&socket)).unwrap();
    assert_eq!(succeeds(&provider, || UnixStream::connect(&socket).map(drop)), [false, false]);
    assert_eq!(succeeds(&terraform, || UnixStream::connect(&socket).map(drop)), [true, true]);
}

#[test]
fn a_command_ends_no_other_process() {
    let copy = tempdir().unwrap();
    let mut other = std::process::Command::new("sleep").arg("60").spawn().unwrap();
    let end = || Ok(kill_process(Pid::from_child(&other), Signal::TERM)?);
    assert_eq!(succeeds(&confined(&copy, Role::Command, Network::Closed), end), [false, false]);
    end().unwrap();
    other.wait().unwrap();
}
