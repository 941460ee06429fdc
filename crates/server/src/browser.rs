//! Keeps web pages out. A page on another origin, or one that rebinds its name to this machine, must neither read nor
//! change the mock. Other clients are not judged, so that SDKs work under any host name.

use std::net::IpAddr;

use hyper::HeaderMap;
use hyper::header::{HOST, ORIGIN};
use hyper::http::uri::Authority;

/// Refuses a request from a foreign page, with the reason. `is_read_only` is whether its route can never change anything.
pub fn check(headers: &HeaderMap, is_read_only: bool) -> Result<(), &'static str> {
    if !is_from_browser(headers) {
        return Ok(());
    }
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(HOST.as_str()).unwrap_or_default();
    if !host.parse::<Authority>().is_ok_and(|authority| is_unrebindable(authority.host())) {
        return Err("A browser has to reach Mocklord as localhost or by an IP address");
    }
    let is_allowed = match (text(ORIGIN.as_str()), text("sec-fetch-site")) {
        (Some(origin), _) => origin.strip_prefix("http://") == Some(host),
        (None, Some("same-origin" | "none")) => true,
        // A link from elsewhere may open the dashboard: the page that held the link sees nothing of it.
        (None, Some(_)) => is_read_only && text("sec-fetch-dest") == Some("document"),
        // Browsers say where a GET comes from only on localhost. Elsewhere, they at least keep its reply from the page.
        (None, None) => is_read_only,
    };
    if is_allowed { Ok(()) } else { Err("Mocklord does not answer web pages of other origins") }
}

/// A page can change its `User-Agent` and `Accept-Language`, but not remove them, nor add `Sec-Fetch-Mode`. Node's
/// `fetch` sends the last two, and PowerShell calls itself Mozilla.
fn is_from_browser(headers: &HeaderMap) -> bool {
    headers.iter().any(|(name, value)| match name.as_str() {
        "origin" | "referer" | "sec-fetch-site" => true,
        "accept-language" => !headers.contains_key("sec-fetch-mode"),
        "user-agent" => {
            value.to_str().is_ok_and(|agent| agent.starts_with("Mozilla/") && !agent.contains("PowerShell"))
        }
        _ => false,
    })
}

fn is_unrebindable(host: &str) -> bool {
    host == "localhost" || host.ends_with(".localhost") || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}
