//! The settings that say what goes into an ID: the number, the layout and the limits of the clock.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;

use pgrx::guc::{GucContext, GucFlags, GucSetting};
use pgrx::{pg_guard, pg_sys};
use snowid_core::copies::{OnCopy, Scope};
use snowid_core::ledger::{DEFAULT_LEAP, Limits};
use snowid_core::node_setting::NodeSetting;
use snowid_core::{Layout, Result, SECOND};

use super::define::{
    Text, check_all, define_duration, define_text, is_typed, parses, proposed, text, verdict,
    version,
};
use super::{late_load, record};

pub const NODE_NAME: &CStr = c"snowid.node_id";
pub const LAYOUT_NAME: &CStr = c"snowid.layout";
pub const ON_COPY_NAME: &CStr = c"snowid.on_copy";
const LEAP_NAME: &CStr = c"snowid.max_clock_leap";

static NODE_ID: Text = Text::new(None);
static LAYOUT: Text = Text::new(Some(c"default"));
static ON_COPY: Text = Text::new(Some(c"refuse"));
static MAX_CLOCK_ROLLBACK_MS: GucSetting<i32> = GucSetting::<i32>::new(-1);
static MAX_CLOCK_LEAP_SECONDS: GucSetting<i32> =
    GucSetting::<i32>::new((DEFAULT_LEAP / SECOND) as i32);

static NODE_LISTENER: OnceLock<fn(NodeSetting, Scope)> = OnceLock::new();

/// Defines the settings of this module.
pub fn define() {
    define_text(
        NODE_NAME,
        c"This server's node number, or a subnet whose host part is the number.",
        &NODE_ID,
        GucContext::Suset,
        GucFlags::default(),
        Some(check_node_id),
    );
    define_text(
        LAYOUT_NAME,
        c"The layout of IDs: a preset, or its fields spelled out.",
        &LAYOUT,
        GucContext::Sighup,
        GucFlags::default(),
        Some(check_layout),
    );
    define_text(
        ON_COPY_NAME,
        c"What a copy of a server does with its source's node number: refuse or take_over.",
        &ON_COPY,
        GucContext::Sighup,
        GucFlags::default(),
        Some(check_on_copy),
    );
    define_duration(
        c"snowid.max_clock_rollback",
        c"Refuses to issue while the clock is further behind than this. -1 never refuses.",
        &MAX_CLOCK_ROLLBACK_MS,
        GucContext::Suset,
        -1..=i32::MAX,
        GucFlags::UNIT_MS,
    );
    define_duration(
        LEAP_NAME,
        c"The longest step forward of the clock that IDs follow at once.",
        &MAX_CLOCK_LEAP_SECONDS,
        GucContext::Suset,
        1..=i32::MAX,
        GucFlags::UNIT_S,
    );
}

/// `snowid.node_id`, if it is set.
pub fn node() -> Result<Option<NodeSetting>> {
    check_all()?;
    text(&NODE_ID).map(|text| text.parse()).transpose()
}

/// Whom the node number of this process is set for. With no setting, it is its database's in Citus.
pub fn node_scope() -> Scope {
    let source = record::sources(NODE_NAME).current;
    match NODE_ID.get().is_some() && source <= pg_sys::GucSource::PGC_S_ARGV {
        true => Scope::Server,
        false => Scope::Narrower,
    }
}

/// Has `listener` told of each number that `ALTER SYSTEM`, `ALTER DATABASE` or `ALTER ROLE` stores.
pub fn on_stored_node(listener: fn(NodeSetting, Scope)) {
    NODE_LISTENER.get_or_init(|| listener);
}

/// `snowid.on_copy`.
pub fn on_copy() -> Result<OnCopy> {
    text(&ON_COPY).map_or(Ok(OnCopy::Refuse), |text| text.parse())
}

/// `snowid.layout` as configured, which may not be the layout in force.
pub fn layout() -> Result<Layout> {
    late_load::require(|name| name == LAYOUT_NAME)?;
    text(&LAYOUT).map_or(Ok(Layout::DEFAULT), |text| Ok(text.parse()?))
}

/// How far the clock may be out.
pub fn limits() -> Limits {
    let leap = i64::from(MAX_CLOCK_LEAP_SECONDS.get()) * SECOND;
    Limits {
        rollback: match MAX_CLOCK_ROLLBACK_MS.get() {
            ..0 => i64::MAX,
            millis => i64::from(millis) * 1000,
        },
        leap,
        server_leap: is_leap_the_server_s().then_some(leap),
    }
}

fn is_leap_the_server_s() -> bool {
    thread_local! {
        static KNOWN: Cell<Option<(u64, bool)>> = const { Cell::new(None) };
    }
    let answer = match KNOWN.get() {
        Some((known, answer)) if known == version() => answer,
        _ => {
            record::sources(LEAP_NAME).current <= pg_sys::GucSource::PGC_S_ARGV
                && check_all().is_ok()
        }
    };
    KNOWN.set(Some((version(), answer)));
    answer
}

#[pg_guard]
unsafe extern "C-unwind" fn check_node_id(
    value: *mut *mut c_char,
    _extra: *mut *mut c_void,
    source: pg_sys::GucSource::Type,
) -> bool {
    // SAFETY: Postgres calls this as a check hook.
    let typed = unsafe { proposed(value) }.filter(|_| is_typed(source));
    let Some(parsed) = typed.map(|text| text.parse::<NodeSetting>()) else {
        return true;
    };
    let scope = match source {
        pg_sys::GucSource::PGC_S_FILE => Some(Scope::Server),
        pg_sys::GucSource::PGC_S_TEST => Some(Scope::Narrower),
        _ => None,
    };
    if let (Ok(node), Some(scope), Some(listener)) = (&parsed, scope, NODE_LISTENER.get()) {
        listener(*node, scope);
    }
    verdict(parsed)
}

#[pg_guard]
unsafe extern "C-unwind" fn check_on_copy(
    value: *mut *mut c_char,
    _extra: *mut *mut c_void,
    source: pg_sys::GucSource::Type,
) -> bool {
    // SAFETY: Postgres calls this as a check hook.
    unsafe { parses::<OnCopy>(value, source) }
}

#[pg_guard]
unsafe extern "C-unwind" fn check_layout(
    value: *mut *mut c_char,
    _extra: *mut *mut c_void,
    source: pg_sys::GucSource::Type,
) -> bool {
    // SAFETY: Postgres calls this as a check hook.
    unsafe { parses::<Layout>(value, source) }
}
