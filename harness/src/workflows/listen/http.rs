//! As much of an HTTP server as the browser extension needs, and no more.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpListener, TcpStream};
use std::time::Duration;

use anyhow::{Result, bail};

use crate::units::ByteSize;

const LARGEST_HEAD: ByteSize = ByteSize::kib(32);
const LARGEST_BODY: ByteSize = ByteSize::mib(16);
const PATIENCE: Duration = Duration::from_secs(5);

/// A status line, and the reason for the user.
pub type BadRequest = (&'static str, String);

pub const BAD_REQUEST: &str = "400 Bad Request";

/// `localhost` may mean either loopback address. Port 0 asks for any free one.
pub fn bind(port: u16) -> Result<Vec<TcpListener>> {
    let mut listeners: Vec<TcpListener> = Vec::new();
    for address in [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()] {
        let port =
            listeners.first().map_or(Ok(port), |first| first.local_addr().map(|own| own.port()))?;
        match TcpListener::bind((address, port)) {
            Ok(listener) => listeners.push(listener),
            Err(error) if error.kind() == ErrorKind::AddrInUse => {
                bail!(
                    "port {port} is taken: stop the program that has it, \
                     or choose another with --port"
                )
            }
            // This machine has no IPv6.
            Err(_) if address.is_ipv6() => {}
            Err(error) => bail!("cannot listen on port {port}: {error}"),
        }
    }
    Ok(listeners)
}

/// The body of a POST that came from the extension or from a program, and not from a web page.
pub fn read_post(stream: &TcpStream) -> Result<Vec<u8>, BadRequest> {
    let broken = |error: io::Error| (BAD_REQUEST, format!("the request broke off: {error}"));
    stream.set_read_timeout(Some(PATIENCE)).map_err(broken)?;
    let mut reader = BufReader::new(stream).take(LARGEST_HEAD.0);
    let mut head = Vec::new();
    while reader.read_until(b'\n', &mut head).map_err(broken)? > 2 {}

    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut request = httparse::Request::new(&mut headers);
    if !request.parse(&head).is_ok_and(|parsed| parsed.is_complete()) {
        return Err((
            BAD_REQUEST,
            format!("it is not HTTP, or its headers are over {LARGEST_HEAD}"),
        ));
    }
    let header = |name: &str| {
        let found = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| String::from_utf8_lossy(header.value).to_lowercase())
    };

    // A page cannot hide its origin, and one whose name resolves to this machine shows in `Host`.
    let is_extension = |origin: &String| {
        origin.split_once("://").is_some_and(|(scheme, _)| scheme.ends_with("-extension"))
    };
    let is_loopback = |host: &String| {
        let name = host.trim_end_matches(|digit: char| digit.is_ascii_digit()).strip_suffix(':');
        ["localhost", "127.0.0.1", "[::1]"].contains(&name.unwrap_or(host))
    };
    if let Some(stranger) = header("origin")
        .filter(|origin| !is_extension(origin))
        .or(header("host").filter(|host| !is_loopback(host)))
    {
        return Err(("403 Forbidden", format!("it came from a web page ({stranger})")));
    }
    if request.method != Some("POST") {
        return Err(("405 Method Not Allowed", "only POST is taken".into()));
    }
    if !header("content-type").is_some_and(|kind| kind.starts_with("application/json")) {
        return Err((
            "415 Unsupported Media Type",
            "its Content-Type is not application/json".into(),
        ));
    }
    let Some(length) = header("content-length").and_then(|length| length.parse::<u64>().ok())
    else {
        return Err(("411 Length Required", "it has no Content-Length".into()));
    };
    if length > LARGEST_BODY.0 {
        return Err(("413 Content Too Large", format!("it is over the limit of {LARGEST_BODY}")));
    }

    if header("expect").is_some() {
        (&*stream).write_all(b"HTTP/1.1 100 Continue\r\n\r\n").map_err(broken)?;
    }
    let mut body = vec![0; length as usize];
    reader.into_inner().read_exact(&mut body).map_err(broken)?;
    Ok(body)
}

pub fn respond(mut stream: &TcpStream, status: &str) {
    // The extension does not wait for long, and ignores the reply.
    _ = stream.write_all(
        format!("HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n").as_bytes(),
    );
}
