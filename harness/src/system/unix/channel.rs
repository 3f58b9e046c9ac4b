//! Messages and open files, sent between the harness and its own processes.

use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::pipes::{poll_for, readable};

const FILES_SPACE: usize = rustix::cmsg_space!(ScmRights(8));

/// Each message is its length, then its postcard encoding.
pub struct Channel(UnixStream);

impl Channel {
    pub fn pair() -> io::Result<(Channel, OwnedFd)> {
        UnixStream::pair().map(|(ours, theirs)| (Channel(ours), theirs.into()))
    }

    pub fn send(&self, message: &impl Serialize, files: &[BorrowedFd]) -> io::Result<()> {
        self.send_bytes(&postcard::to_vec(message).map_err(io::Error::other)?, files)
    }

    pub fn send_bytes(&self, body: &[u8], files: &[BorrowedFd]) -> io::Result<()> {
        let frame = [&(body.len() as u32).to_ne_bytes(), body].concat();
        let mut space = [MaybeUninit::uninit(); FILES_SPACE];
        let mut control = SendAncillaryBuffer::new(&mut space);
        assert!(files.is_empty() || control.push(SendAncillaryMessage::ScmRights(files)));
        let mut rest = &frame[..];
        while !rest.is_empty() {
            let data = [IoSlice::new(rest)];
            let send = || rustix::net::sendmsg(&self.0, &data, &mut control, SendFlags::empty());
            rest = &rest[retry_on_intr(send)?..];
            control.clear();
        }
        Ok(())
    }

    pub fn receive<Message: DeserializeOwned>(&self) -> io::Result<(Message, Vec<OwnedFd>)> {
        let mut length = [0; 4];
        let mut space = [MaybeUninit::uninit(); FILES_SPACE];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let received = retry_on_intr(|| {
            let data = &mut [IoSliceMut::new(&mut length)];
            rustix::net::recvmsg(&self.0, data, &mut control, RecvFlags::empty())
        })?;
        let mut files = Vec::new();
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(rights) = message {
                files.extend(rights);
            }
        }
        // Those who receive files start no program meanwhile.
        files.iter().try_for_each(|file| fcntl_setfd(file, FdFlags::CLOEXEC))?;
        (&self.0).read_exact(&mut length[received.bytes..])?;
        let mut body = vec![0; u32::from_ne_bytes(length) as usize];
        (&self.0).read_exact(&mut body)?;
        Ok((postcard::from_bytes(&body).map_err(io::Error::other)?, files))
    }

    /// A few bytes that were written at once, with no length before them.
    pub fn receive_text(&self, timeout: Duration) -> Option<String> {
        let (mut request, mut bytes) = ([readable(self.as_fd())], [0; 64]);
        poll_for(&mut request, timeout).ok().filter(|_| !request[0].revents().is_empty())?;
        let length = (&self.0).read(&mut bytes).ok().filter(|&length| length > 0)?;
        Some(String::from_utf8_lossy(&bytes[..length]).into())
    }

    /// Tells the other end that nothing more is coming.
    pub fn hang_up(&self) {
        _ = self.0.shutdown(std::net::Shutdown::Write);
    }
}

impl From<OwnedFd> for Channel {
    fn from(socket: OwnedFd) -> Self {
        Channel(socket.into())
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
