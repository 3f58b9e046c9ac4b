//! Takes out the CR that a program's library puts before each LF.

use std::fs::File;
use std::io;
use std::os::windows::fs::FileExt;

/// Works on a stream, a piece at a time.
#[derive(Default)]
pub struct Filter {
    /// The last piece ended in a CR, which has not been passed on.
    holds_cr: bool,
}

impl Filter {
    /// An empty piece marks the end.
    pub fn pass(&mut self, piece: &[u8]) -> Vec<u8> {
        let mut kept = Vec::with_capacity(piece.len() + 1);
        if self.holds_cr && !piece.starts_with(b"\n") {
            kept.push(b'\r');
        }
        self.holds_cr = piece.ends_with(b"\r");
        let piece = &piece[..piece.len() - usize::from(self.holds_cr)];
        let mut start = 0;
        for end in memchr::memmem::find_iter(piece, b"\r\n") {
            kept.extend_from_slice(&piece[start..end]);
            start = end + 1;
        }
        kept.extend_from_slice(&piece[start..]);
        kept
    }
}

/// Filters a file in place.
pub fn rewrite(file: &File) -> io::Result<()> {
    let (mut filter, mut buffer) = (Filter::default(), vec![0; 128 << 10]);
    let (mut read, mut written) = (0, 0);
    loop {
        let count = file.seek_read(&mut buffer, read)?;
        let kept = filter.pass(&buffer[..count]);
        if (written, kept.len()) != (read, count) && file.seek_write(&kept, written)? < kept.len() {
            return Err(io::ErrorKind::StorageFull.into());
        }
        read += count as u64;
        written += kept.len() as u64;
        if count == 0 {
            return file.set_len(written);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Seek, Write};

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_a_cr_before_an_lf_goes_wherever_the_pieces_end(text in "[a\r\n]{0,12}", size in 1..5usize) {
            let (mut filter, pieces) = (Filter::default(), text.as_bytes().chunks(size));
            let kept = Vec::from_iter(pieces.chain([&[][..]]).flat_map(|piece| filter.pass(piece)));
            prop_assert_eq!(kept, text.replace("\r\n", "\n").into_bytes());
        }
    }

    #[test]
    fn a_file_of_many_pieces_is_rewritten_whole() {
        for text in ["1\r\n".repeat(200_000), "\r".repeat(300_000) + "\n", "1\n".repeat(200_000)] {
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(text.as_bytes()).unwrap();
            rewrite(&file).and_then(|()| file.rewind()).unwrap();
            assert!(io::read_to_string(file).unwrap() == text.replace("\r\n", "\n"));
        }
    }
}
