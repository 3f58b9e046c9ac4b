//! The clipboard, through the system's own tool. On X11 and Wayland somebody must stay behind to
//! hold the text, and those tools do.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Result, bail};

use crate::system::HOST;
use crate::words;

pub fn copy(text: &[u8]) -> Result<()> {
    let tools = Vec::from_iter(HOST.clipboard_tools.iter().filter_map(|line| words::split(line)));
    if !tools.iter().any(|words| hand_to(words, text).unwrap_or(false)) {
        let names = Vec::from_iter(tools.iter().map(|words| words[0].as_str())).join(", ");
        bail!("there is no clipboard here, since none of {names} works: leave out --copy");
    }
    Ok(())
}

fn hand_to(words: &[String], text: &[u8]) -> std::io::Result<bool> {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut tool = command.spawn()?;
    let written = tool.stdin.take().map_or(Ok(()), |mut pipe| pipe.write_all(text));
    Ok(tool.wait()?.success() && written.is_ok())
}
