//! Moves the monotonic clock of a child process.
//!
//! A Go program reads the time through the vDSO, a page of code that the kernel maps into it, and a parent may write to its
//! child's own copy of that. The patch sends `clock_gettime` to a few instructions that ask the kernel, and add an offset.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use elf::ElfBytes;
use elf::endian::NativeEndian;

use super::threads::threads_of;

/// The instructions go into the last bytes of the vDSO, which hold only padding or section headers.
const ROOM: u64 = 64;
/// Where the offset lies among those, as a count of seconds.
const OFFSET_AT: u64 = 48;
/// How often a process is stopped, until none of its threads stands in the bytes that change.
const MOST_TRIES: usize = 100;
const STOPPING: Duration = Duration::from_micros(100);
const MOST_LOOKS: usize = 100_000;

/// What differs between processors.
pub struct Machine {
    symbol: &'static str,
    /// For `clock_gettime(id, *time)`.
    pub routine: &'static [&'static [u8]],
    /// The instructions that lead this many bytes ahead.
    pub jump: fn(u32) -> Vec<u8>,
}

pub const X86_64: Machine = Machine {
    symbol: "__vdso_clock_gettime",
    routine: &[
        &[0xb8, 0xe4, 0, 0, 0],             // mov eax, SYS_clock_gettime
        &[0x0f, 0x05],                      // syscall
        &[0x83, 0xff, 0x01],                // cmp edi, CLOCK_MONOTONIC
        &[0x75, 0x0a],                      // jne done
        &[0x48, 0x8b, 0x15, 0x1d, 0, 0, 0], // mov rdx, [offset]
        &[0x48, 0x01, 0x16],                // add [rsi], rdx
        &[0xc3],                            // done: ret
    ],
    jump: |distance| [&[0xe9][..], &(distance - 5).to_le_bytes()].concat(),
};

pub const AARCH64: Machine = Machine {
    symbol: "__kernel_clock_gettime",
    routine: &[
        &0x2a00_03e9_u32.to_le_bytes(), // mov w9, w0
        &0xd280_0e28_u32.to_le_bytes(), // mov x8, SYS_clock_gettime
        &0xd400_0001_u32.to_le_bytes(), // svc 0
        &0x7100_053f_u32.to_le_bytes(), // cmp w9, CLOCK_MONOTONIC
        &0x5400_00a1_u32.to_le_bytes(), // b.ne done
        &0x5800_00ea_u32.to_le_bytes(), // ldr x10, offset
        &0xf940_002b_u32.to_le_bytes(), // ldr x11, [x1]
        &0x8b0a_016b_u32.to_le_bytes(), // add x11, x11, x10
        &0xf900_002b_u32.to_le_bytes(), // str x11, [x1]
        &0xd65f_03c0_u32.to_le_bytes(), // done: ret
    ],
    // `bti c` comes first, since a call through a pointer has to land on that.
    jump: |distance| [0xd503_245f_u32, 0x1400_0000 | ((distance - 4) / 4)].map(u32::to_le_bytes).concat(),
};

/// It is tried once, on a shell.
pub fn obstacle() -> Option<&'static str> {
    static OBSTACLE: LazyLock<Option<String>> = LazyLock::new(|| try_out().err().map(|error| format!("{error:#}")));
    OBSTACLE.as_deref()
}

fn try_out() -> Result<()> {
    machine()?;
    let mut command = Command::new("/bin/sh");
    let mut shell = command.args(["-c", "echo; read -r _"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let started = shell.stdout.take().context("the shell has no output")?.read_exact(&mut [0]);
    let patched = started.map_err(Into::into).and_then(|()| Patch::apply(shell.id()));
    shell.wait()?;
    patched.map(drop)
}

fn machine() -> Result<&'static Machine> {
    match (std::env::consts::OS, std::env::consts::ARCH) {
        ("linux", "x86_64") => Ok(&X86_64),
        ("linux", "aarch64") => Ok(&AARCH64),
        _ => bail!("that needs Linux on x86-64 or on Arm"),
    }
}

pub struct Patch {
    memory: File,
    offset_at: u64,
    seconds: AtomicU64,
}

impl Patch {
    pub fn apply(process: u32) -> Result<Self> {
        let machine = machine()?;
        let memory = File::options().read(true).write(true).open(format!("/proc/{process}/mem"));
        let memory = memory.context("this system does not let a process write to its child's memory")?;
        let pages = pages(process).context("the process has no vDSO")?;
        let image = read(&memory, pages.clone())?;
        let (entry, routine) = (pages.start + entry(&image, machine)?, pages.end - ROOM);
        let patch = Self { memory, offset_at: routine + OFFSET_AT, seconds: AtomicU64::new(0) };

        let jump = (machine.jump)((routine - entry).try_into()?);
        let changed = entry..entry + jump.len() as u64;
        let write = || {
            patch.write(routine, &machine.routine.concat())?;
            patch.skip(Duration::ZERO)?;
            patch.write(entry, &jump)
        };
        while_stopped(process, entry + 1..changed.end, write)
            .context("this kernel does not let the vDSO be changed")?;
        ensure!(read(&patch.memory, changed)? == jump, "the vDSO has not changed");
        Ok(patch)
    }

    /// By whole seconds.
    pub fn skip(&self, time: Duration) -> Result<()> {
        let seconds = self.seconds.fetch_add(time.as_secs(), Ordering::Relaxed) + time.as_secs();
        self.write(self.offset_at, &seconds.to_le_bytes())
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        (&self.memory).seek(SeekFrom::Start(address))?;
        Ok((&self.memory).write_all(bytes)?)
    }
}

fn read(mut memory: &File, addresses: Range<u64>) -> Result<Vec<u8>> {
    let mut bytes = vec![0; (addresses.end - addresses.start).try_into()?];
    memory.seek(SeekFrom::Start(addresses.start))?;
    memory.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn pages(process: u32) -> Option<Range<u64>> {
    let maps = fs::read_to_string(format!("/proc/{process}/maps")).ok()?;
    let (start, end) = maps.lines().find(|line| line.ends_with("[vdso]"))?.split(' ').next()?.split_once('-')?;
    Some(u64::from_str_radix(start, 16).ok()?..u64::from_str_radix(end, 16).ok()?)
}

/// Where `clock_gettime` starts in the image.
fn entry(image: &[u8], machine: &Machine) -> Result<u64> {
    let file = ElfBytes::<NativeEndian>::minimal_parse(image)?;
    ensure!(file.ehdr.class == elf::file::Class::ELF64, "the process is no 64-bit one");
    let sections = file.section_headers().context("the vDSO has no sections")?;
    let loaded = sections.iter().filter(|section| section.sh_flags & u64::from(elf::abi::SHF_ALLOC) != 0);
    let used = loaded.map(|section| section.sh_offset + section.sh_size).max().unwrap_or_default();
    ensure!(used + ROOM <= image.len() as u64, "the vDSO has no room");
    let (symbols, names) = file.dynamic_symbol_table()?.context("the vDSO has no symbols")?;
    let is_wanted =
        |symbol: &elf::symbol::Symbol| names.get(symbol.st_name as usize).is_ok_and(|it| it == machine.symbol);
    let start = symbols.iter().find(is_wanted).map(|symbol| symbol.st_value).filter(|start| *start < used);
    start.with_context(|| format!("the vDSO has no {}", machine.symbol))
}

/// Does something while a process is stopped, with none of its threads at these addresses.
fn while_stopped(process: u32, addresses: Range<u64>, work: impl Fn() -> Result<()>) -> Result<()> {
    let has_stopped = || threads_of(process).iter().flat_map(|it| it.status()).all(|it| matches!(it.state, 'T' | 'Z'));
    let is_clear = || threads_of(process).iter().all(|it| it.position().is_none_or(|at| !addresses.contains(&at)));
    for _ in 0..MOST_TRIES {
        set_stopped(process, true)?;
        let is_stopped = (0..MOST_LOOKS).inspect(|_| thread::sleep(STOPPING)).any(|_| has_stopped());
        let result = (is_stopped && is_clear()).then(&work);
        set_stopped(process, false)?;
        ensure!(is_stopped, "the process does not stop");
        if let Some(result) = result {
            return result;
        }
        thread::sleep(STOPPING);
    }
    bail!("the process does nothing but read the time")
}

#[cfg(unix)]
fn set_stopped(process: u32, is_stopped: bool) -> Result<()> {
    use rustix::process::{Pid, Signal, kill_process};
    let process = Pid::from_raw(process.try_into()?).context("there is no such process")?;
    Ok(kill_process(process, if is_stopped { Signal::STOP } else { Signal::CONT })?)
}

#[cfg(not(unix))]
fn set_stopped(_: u32, _: bool) -> Result<()> {
    bail!("only Unix can stop a process")
}
