//! The controls lose nothing without asking.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use serde_json::json;

use super::{open, vpc};
use crate::support::{Browser, Server, test};

pub fn tests() -> Vec<Trial> {
    vec![
        test("dashboard::a_refused_load_leaves_nothing_staged", a_refused_load_leaves_nothing_staged),
        test("dashboard::asks_before_it_deletes", asks_before_it_deletes),
        test("dashboard::drives_checkpoints", drives_checkpoints),
    ]
}

fn start() -> Result<(Server, Browser)> {
    let server = Server::start(&[])?;
    let mut browser = open(&server, &vpc("vpc-0aaa", "kept"))?;
    browser.expect("#content", "kept")?;
    Ok((server, browser))
}

fn load(browser: &mut Browser, text: &str) -> Result<()> {
    browser.evaluate(&format!(
        "{{ const chosen = new DataTransfer(), input = document.getElementById('file');
            chosen.items.add(new File([{}], 'a.jsonl'));
            input.files = chosen.files;
            input.dispatchEvent(new Event('change')); }}",
        json!(text)
    ))?;
    Ok(())
}

/// Has `act` lead to a question with this text in it, which gets the answer.
fn answer(browser: &mut Browser, text: &str, is_yes: bool, act: impl FnOnce(&mut Browser) -> Result<()>) -> Result<()> {
    browser.evaluate(&format!("asked = ''; confirm = (question) => (asked = question, {is_yes})"))?;
    act(browser)?;
    browser.expect_true("asked !== ''")?;
    let asked = browser.evaluate("asked")?;
    ensure!(asked.as_str().is_some_and(|asked| asked.contains(text)), "{asked} lacks {text}");
    Ok(())
}

fn a_refused_load_leaves_nothing_staged() -> Result<()> {
    let (server, mut browser) = start()?;
    let live = server.download_recording()?;
    load(&mut browser, r#"{"action": "DeleteVpc", "parameters": {"VpcId": "vpc-0def"}}"#)?;
    browser.expect("#status.bad", "Line 1")?;
    ensure!(server.download_recording()? == live);
    load(&mut browser, &vpc("vpc-0bbb", "loaded"))?;
    browser.expect("#content", "loaded")?;

    server.post("/moto-api/recorder/upload-recording", &vpc("vpc-0ccc", "staged"))?;
    browser.expect("#staged:not([hidden])", "Download and Replay use it")
}

fn asks_before_it_deletes() -> Result<()> {
    let (server, mut browser) = start()?;
    answer(&mut browser, "Replay can bring them back", false, |browser| browser.click("#reset"))?;
    answer(&mut browser, "vpc-0aaa", false, |browser| load(browser, r#"{"event": "reset"}"#))?;
    answer(&mut browser, "Erase", true, |browser| browser.click("#erase"))?;
    browser.expect("#status", "erased")?;
    answer(&mut browser, "Replay cannot bring back", false, |browser| browser.click("#reset"))?;
    answer(&mut browser, "vpc-0aaa", false, |browser| browser.click("#replay"))?;
    ensure!(server.get("/moto-api/resources.json")?.contains("vpc-0aaa"), "a no deleted something");
    answer(&mut browser, "Replay deletes", true, |browser| browser.click("#replay"))?;
    browser.expect("#content", "Nothing here")
}

fn drives_checkpoints() -> Result<()> {
    let (server, mut browser) = start()?;
    browser.click("[popovertarget=checkpoints]")?;
    browser.evaluate("document.querySelector('#save input').focus()")?;
    browser.press(&["v", "1", "Enter"])?;
    browser.expect("#saved span", "v1")?;
    server.replay(&vpc("vpc-0bbb", "later"))?;
    browser.expect("#content", "later")?;

    answer(&mut browser, "vpc-0bbb", true, |browser| browser.click("#saved [name=restore]"))?;
    browser.expect_true("/^(?!.*later).*kept/.test(document.getElementById('content').textContent)")?;
    answer(&mut browser, "v1", true, |browser| browser.click("#saved [name=forget]"))?;
    browser.expect("#saved", "A checkpoint keeps")
}
