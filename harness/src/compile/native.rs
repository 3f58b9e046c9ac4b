//! Suits the build of a native program to the system: the flags that it takes, and a large stack.

use std::io::{self, Read, Seek, SeekFrom, Write};

use super::languages::Family;
use crate::system::{Conventions, Stack};
use crate::units::ByteSize;

/// The stack that a build must provide for this memory limit, if that is the build's job.
pub fn stack_to_build(system: &Conventions, memory: ByteSize) -> Option<ByteSize> {
    // A whole number of pages, on any machine.
    let size = ByteSize(memory.0.next_multiple_of(ByteSize::mib(1).0));
    match system.stack {
        Stack::Inherited => None,
        Stack::Linked(most) => Some(size.min(most)),
        Stack::InHeader => Some(size),
    }
}

pub fn adapt(
    words: &mut Vec<String>,
    system: &Conventions,
    family: Family,
    stack: Option<ByteSize>,
) {
    words.retain(|word| !system.impossible_flags.iter().any(|start| word.starts_with(start)));
    if family == Family::C {
        words.extend(system.c_flags.iter().map(|&flag| flag.into()));
    }
    if let (Stack::Linked(_), Some(size)) = (system.stack, stack) {
        let prefix = if family == Family::Rust { "-Clink-arg=" } else { "" };
        words.push(format!("{prefix}-Wl,-stack_size,{:#x}", size.0));
    }
}

/// valgrind cannot see the allocations of a static program.
pub fn make_inspectable(words: &mut Vec<String>) {
    words.retain(|word| {
        !["-static", "-Ctarget-feature=+crt-static", "-Cstrip=debuginfo"].contains(&word.as_str())
    });
    words.push("-g".into());
}

/// Raises `SizeOfStackReserve` in a Windows executable, whatever linked it. Other files are left
/// alone. The offsets are from Microsoft's "PE Format".
pub fn reserve_stack(mut file: impl Read + Write + Seek, size: ByteSize) -> io::Result<()> {
    /// All of a 32-bit program must fit in 2 GiB.
    const MOST_IN_32_BITS: ByteSize = ByteSize::mib(256);
    let mut start = Vec::new();
    (&mut file).take(4096).read_to_end(&mut start)?;
    let number = |at: usize, width: usize| {
        let bytes = start.get(at..at + width)?.iter().rev();
        Some(bytes.fold(0, |number, &byte| number << 8 | u64::from(byte)))
    };
    let signature = number(0x3c, 4).unwrap_or(0) as usize;
    let (magic, field) = (signature + 24, signature + 24 + 72);
    let (size, width) = match (number(signature, 4), number(magic, 2)) {
        (Some(0x4550), Some(0x10b)) => (size.min(MOST_IN_32_BITS), 4),
        (Some(0x4550), Some(0x20b)) => (size, 8),
        _ => return Ok(()),
    };
    let size = size.0.max(number(field, width).unwrap_or(0));
    file.seek(SeekFrom::Start(field as u64))?;
    file.write_all(&size.to_le_bytes()[..width])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mac_links_nothing_statically_and_sets_the_stack() {
        let adapted = |line: &str, family, memory| {
            let mut words = Vec::from_iter(line.split(' ').map(String::from));
            let stack = stack_to_build(&Conventions::MACOS, memory);
            adapt(&mut words, &Conventions::MACOS, family, stack);
            words.join(" ")
        };
        assert_eq!(
            adapted("g++ -O2 -static -Wl,-u,pthread_join", Family::C, ByteSize::kib(1500)),
            "g++ -O2 -Wl,-stack_size,0x200000"
        );
        assert_eq!(
            adapted("rustc -Ctarget-feature=+crt-static", Family::Rust, ByteSize::gib(2)),
            "rustc -Clink-arg=-Wl,-stack_size,0x20000000"
        );
    }

    #[test]
    fn only_the_stack_field_of_an_executable_changes() {
        for (magic, field) in
            [(b"\x0b\x01", &[0, 0, 0, 0x10][..]), (b"\x0b\x02", &[0, 0, 0, 0, 1]), (b"no", &[])]
        {
            let mut before = vec![0; 512];
            before[0x3c] = 0x80;
            before[0x80..0x82].copy_from_slice(b"PE");
            before[0x98..0x9a].copy_from_slice(magic);
            let mut file = io::Cursor::new(before.clone());
            reserve_stack(&mut file, ByteSize::gib(4)).unwrap();
            before[0xe0..0xe0 + field.len()].copy_from_slice(field);
            assert_eq!(file.into_inner(), before);
        }
    }
}
