//! What the user sees: results on standard output, and progress and problems on standard error.

use std::cell::RefCell;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::time::Instant;

const WIDTH: usize = 100;
/// What follows one of these in a note is SQL or options, which must be fit to copy.
const BEFORE_CODE: [&str; 6] = [
    "To cure: ",
    "To undo: ",
    "would pass with: ",
    "would pass: ",
    "first: ",
    "Runs: ",
];
const ERASE_LINE: &str = "\r\x1b[K";

thread_local! {
    /// The work that a terminal's last line shows, and when it began.
    static WORK: RefCell<Option<(String, Instant)>> = const { RefCell::new(None) };
}

/// Writes a result. A reader that has gone, as `head` does, is no error.
pub fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// A conversion must not end because nobody reads its messages any more.
fn show(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Writes a message that stays.
pub fn say(text: &str) {
    end_work();
    show(&format!("{text}\n"));
}

/// Tells of work that takes time: in a log on a line of its own, and on a terminal in place of the last.
pub fn begin_work(line: String) {
    if io::stderr().is_terminal() {
        WORK.set(Some((line, Instant::now())));
        redraw_work();
    } else {
        say(&line);
    }
}

/// Shows that the work goes on, and for how long it has.
pub fn redraw_work() {
    WORK.with_borrow(|work| {
        if let Some((line, began)) = work {
            // With wrapping on, a long line would leave its start behind.
            let seconds = began.elapsed().as_secs();
            show(&format!("{ERASE_LINE}\x1b[?7l[{seconds} s] {line}\x1b[?7h"));
        }
    });
}

pub fn end_work() {
    if WORK.take().is_some() {
        show(ERASE_LINE);
    }
}

/// `text` after `start`, in lines that fit a screen, with those after the first indented.
pub fn paragraph(start: &str, text: &str, indent: usize) -> String {
    let ends = BEFORE_CODE.map(|mark| Some(text.find(mark)? + mark.len()));
    let (prose, code) = text.split_at(ends.into_iter().flatten().min().unwrap_or(text.len()));
    let (mut lines, mut line, mut gap) = (String::new(), String::from(start), "");
    let code = Some(code).filter(|code| !code.is_empty());
    for word in prose.split_whitespace().chain(code) {
        if !gap.is_empty() && line.chars().count() + word.chars().count() >= WIDTH {
            lines += &format!("{line}\n");
            (line, gap) = (" ".repeat(indent), "");
        }
        line.extend([gap, word]);
        gap = " ";
    }
    lines + &line
}
