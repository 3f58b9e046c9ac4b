//! Messages and open files, sent between the harness and its own processes.

use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

const FILES_SPACE: usize = rustix::cmsg_space!(ScmRights(8));

/// Each message is its length, then its postcard encoding.
pub struct Channel(UnixStream);

impl Channel {
    pub fn pair() -> io::Result<(Channel, OwnedFd)> {
        UnixStream::pair().map(|(ours, theirs)| (Channel(ours), theirs.into()))
    }

    pub fn send(&self, message: &impl Serialize, files: &[BorrowedFd]) -> io::Result<()> {
        let mut frame = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
        let length = frame.len() as u32 - 4;
        frame[..4].copy_from_slice(&length.to_ne_bytes());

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
