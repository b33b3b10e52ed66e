//! The small HTTP server that Competitive Companion posts to.
//!
//! The extension gives up after half a second and never tries again, so each request is answered
//! before anything is written. Any web page can also make a browser post to a loopback port, which
//! is why the headers are checked.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use judge_base::{Size, text};

use super::problem::CompanionProblem;

/// The extension posts every problem to all of these. Those of the most used editors come last, to leave them free.
const PORTS: [u16; 7] = [10043, 10042, 6174, 4244, 1327, 10045, 27121];
const MAX_BODY: Size = Size::mib(16);
const MAX_HEAD: u64 = 32 << 10;
const MAX_SAMPLES: usize = 1000;
const MAX_CONNECTIONS: usize = 32;
/// How many problems may wait to be stored.
const QUEUE: usize = 256;
const READ_TIMEOUT: Duration = Duration::from_secs(5);

/// A request that was turned away.
pub struct RefusedRequest {
    status: &'static str,
    pub reason: String,
}

pub type Delivery = Result<CompanionProblem, RefusedRequest>;

pub struct CompanionServer {
    pub port: u16,
    listeners: Vec<TcpListener>,
}

fn refuse<T>(status: &'static str, reason: impl Into<String>) -> Result<T, RefusedRequest> {
    Err(RefusedRequest { status, reason: reason.into() })
}

fn malformed(error: impl ToString) -> RefusedRequest {
    let reason = format!("it is not a problem: {}", text::clip(&error.to_string(), 200));
    RefusedRequest { status: "400 Bad Request", reason }
}

fn header<'a>(request: &httparse::Request<'_, 'a>, name: &str) -> Option<&'a str> {
    let found = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
    Some(str::from_utf8(found.value).unwrap_or_default().trim())
}

/// Gives the length of the body, if the request could be the extension's.
fn check_headers(request: &httparse::Request) -> Result<u64, RefusedRequest> {
    let is_extension = |origin: &str| {
        origin.split_once("://").is_some_and(|(scheme, _)| scheme.ends_with("-extension"))
    };
    // A page whose own name resolves to this machine sends that name as the host.
    let is_local = |host: &str| {
        let name = host.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(':');
        ["localhost", "127.0.0.1", "[::1]"].contains(&name.unwrap_or(host))
    };
    let web_origin = header(request, "origin").filter(|origin| !is_extension(origin));
    if let Some(page) = web_origin.or(header(request, "host").filter(|host| !is_local(host))) {
        let reason = format!("it came from a web page, {}", text::clip(page, 80));
        return refuse("403 Forbidden", reason);
    }
    if request.method != Some("POST") {
        return refuse("405 Method Not Allowed", "it is not a POST");
    }
    // A page cannot send this type without a preflight request, which this server refuses.
    if !header(request, "content-type").is_some_and(|kind| kind.starts_with("application/json")) {
        return refuse("415 Unsupported Media Type", "its type is not application/json");
    }
    match header(request, "content-length").and_then(|length| length.parse().ok()) {
        None => refuse("411 Length Required", "it does not state its length"),
        Some(length) if length > MAX_BODY.0 => {
            refuse("413 Content Too Large", format!("it is larger than the limit of {MAX_BODY}"))
        }
        Some(length) => Ok(length),
    }
}

fn receive(mut stream: &TcpStream) -> Delivery {
    let (mut reader, mut head) = (BufReader::new(stream).take(MAX_HEAD), Vec::new());
    while reader.read_until(b'\n', &mut head).map_err(malformed)? > 2 {}
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut request = httparse::Request::new(&mut headers);
    if request.parse(&head).map_err(malformed)?.is_partial() {
        return Err(malformed("its headers do not end"));
    }
    reader.set_limit(check_headers(&request)?);
    if header(&request, "expect").is_some() {
        stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n").map_err(malformed)?;
    }
    let mut body = Vec::new();
    reader.read_to_end(&mut body).map_err(malformed)?;
    let problem: CompanionProblem = serde_json::from_slice(&body).map_err(malformed)?;
    if problem.tests.len() > MAX_SAMPLES {
        return refuse("413 Content Too Large", format!("it has more than {MAX_SAMPLES} samples"));
    }
    Ok(problem)
}

fn serve(mut stream: &TcpStream, queue: &SyncSender<Delivery>) -> io::Result<()> {
    stream.set_read_timeout(Some(READ_TIMEOUT))?;
    // Browsers open connections in advance, and may never use them.
    if stream.peek(&mut [0])? == 0 {
        return Ok(());
    }
    let delivery = receive(stream);
    let status = delivery.as_ref().map_or_else(|refusal| refusal.status, |_| "200 OK");
    // A contest's next problem is sent once this one is answered, so queueing first keeps their order.
    let _ = queue.send(delivery);
    let answer = format!("HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    stream.write_all(answer.as_bytes())?;
    stream.shutdown(Shutdown::Write)?;
    // Closing with the body unread would reset the connection before the sender saw the refusal.
    io::copy(&mut stream.take(4 * MAX_BODY.0), &mut io::sink()).map(drop)
}

impl CompanionServer {
    /// Takes `port` on both loopback addresses, since `localhost` may mean either.
    fn on_port(port: u16) -> io::Result<Self> {
        let first = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let (port, mut listeners) = (first.local_addr()?.port(), vec![first]);
        match TcpListener::bind((Ipv6Addr::LOCALHOST, port)) {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => return Err(error),
            // A machine may have no IPv6.
            second => listeners.extend(second),
        }
        Ok(Self { port, listeners })
    }

    /// With no `port`, it takes the first of the extension's own that is free.
    pub fn bind(port: Option<u16>) -> Result<Self> {
        match port {
            Some(port) => {
                Self::on_port(port).with_context(|| format!("cannot listen on port {port}"))
            }
            None => PORTS.into_iter().find_map(|port| Self::on_port(port).ok()).context(
                "all of the extension's ports are taken; add another in its options, and name it with --port",
            ),
        }
    }

    /// Answers requests from now on, and gives them in the order in which they came.
    pub fn start(self) -> Receiver<Delivery> {
        let (queue, deliveries) = mpsc::sync_channel(QUEUE);
        for listener in self.listeners {
            // Each open connection holds one reference to this.
            let queue = Arc::new(queue.clone());
            thread::spawn(move || {
                for stream in listener.incoming().flatten() {
                    while Arc::strong_count(&queue) > MAX_CONNECTIONS {
                        thread::sleep(Duration::from_millis(10));
                    }
                    let queue = queue.clone();
                    thread::spawn(move || serve(&stream, &queue));
                }
            });
        }
        deliveries
    }
}
