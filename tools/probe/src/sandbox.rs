//! Keeps providers off the network: a namespace with only loopback, and a mock that ends every request.

use anyhow::{Context, Result, bail};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::process::Command;

const ENTERED: &str = "PROBE_ENTERED_NAMESPACE";

/// A token for Azure, which cannot skip logging in. It is unsigned, and its `oid`, `tid` and `appid` are made up.
const AZURE_TOKEN: &str = "eyJhbGciOiJub25lIn0.eyJvaWQiOiIxIiwidGlkIjoiMiIsImFwcGlkIjoiMyJ9.x";

/// Proof that this process is isolated; a provider cannot be started without it.
pub struct Sandbox {
    /// The mock's URL.
    pub mock: String,
}

impl Sandbox {
    /// Runs this program again in a new network namespace, and returns only in there.
    pub fn enter() -> Result<Self> {
        if std::env::var_os(ENTERED).is_none() {
            let error = Command::new("unshare")
                .args(["-rn", "sh", "-c", r#"ip link set lo up && exec "$@""#, "sh"])
                .arg(std::env::current_exe()?)
                .args(std::env::args_os().skip(1))
                .env(ENTERED, "1")
                .exec();
            return Err(error).context("cannot run `unshare`; the probe needs Linux, util-linux and iproute2");
        }
        require_only_loopback(&std::fs::read_to_string("/proc/self/net/dev")?)?;
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let mock = format!("http://{}", listener.local_addr()?);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                std::thread::spawn(move || answer(&stream));
            }
        });
        Ok(Self { mock })
    }
}

fn require_only_loopback(device_table: &str) -> Result<()> {
    let rows = device_table.lines().filter_map(|line| line.split_once(':'));
    let names: Vec<_> = rows.map(|(name, _)| name.trim()).collect();
    if names != ["lo"] {
        bail!("refusing to start a provider: the network interfaces are {names:?}, not just loopback");
    }
    Ok(())
}

/// Refuses at once, since a closed port invites retries. Three requests need real answers.
fn answer(mut stream: &TcpStream) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while reader.read_line(&mut head)? > "\r\n".len() {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length:")?.trim().parse().ok());
    std::io::copy(&mut reader.take(length.unwrap_or(0)), &mut std::io::sink())?;
    let (status, body) = if head.starts_with("get /token") {
        let token = format!(r#"{{"access_token":"{AZURE_TOKEN}","token_type":"Bearer","expires_in":"999999"}}"#);
        ("200 OK", token)
    } else if head.contains(".validatestatemachinedefinition") {
        ("200 OK", r#"{"result":"OK"}"#.to_owned())
    } else if head.starts_with("connect") {
        // Go reports these words as the error, and its retrying client takes them to be final.
        ("400 unsupported protocol scheme", String::new())
    } else if head.contains(".describetable") {
        ("400 Bad Request", r#"{"__type":"ResourceNotFoundException"}"#.to_owned())
    } else {
        ("400 Bad Request", "{}".to_owned())
    };
    let length = body.len();
    let headers = format!("Content-Type: application/json\r\nContent-Length: {length}\r\nConnection: close");
    stream.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}").as_bytes())
}

#[cfg(test)]
mod tests {
    use super::require_only_loopback;

    #[test]
    fn any_interface_but_loopback_is_refused() {
        assert!(require_only_loopback("Inter-| Receive\n    lo: 0 0\n").is_ok());
        assert!(require_only_loopback("Inter-| Receive\n    lo: 0 0\n  eth0: 0 0\n").is_err());
        assert!(require_only_loopback("").is_err());
    }
}
