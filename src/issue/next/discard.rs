//! Tells when the session's sequences are discarded, as by a pooler between two clients.
//!
//! Only a hook on every utility statement can see that. A connection that issues no ID has none.

use std::ffi::c_char;
use std::sync::OnceLock;

use pgrx::pg_sys::DiscardMode::{DISCARD_ALL, DISCARD_SEQUENCES};
use pgrx::pg_sys::{
    self, DestReceiver, NodeTag, ParamListInfo, PlannedStmt, ProcessUtilityContext,
    QueryCompletion, QueryEnvironment,
};

struct Hook {
    previous: pg_sys::ProcessUtility_hook_type,
    on_discard: fn(),
}

static HOOK: OnceLock<Hook> = OnceLock::new();

unsafe extern "C-unwind" {
    /// pgrx's binding would turn every statement's error into a panic and back.
    fn standard_ProcessUtility(
        statement: *mut PlannedStmt,
        text: *const c_char,
        is_shared: bool,
        context: ProcessUtilityContext::Type,
        parameters: ParamListInfo,
        environment: *mut QueryEnvironment,
        receiver: *mut DestReceiver,
        completion: *mut QueryCompletion,
    );
}

/// Has `on_discard`, which must not panic, run after each such statement. Only the first call counts.
pub fn watch(on_discard: fn()) {
    HOOK.get_or_init(|| Hook {
        // SAFETY: a plain pointer, in a process with one thread.
        previous: unsafe { (&raw mut pg_sys::ProcessUtility_hook).replace(Some(on_utility)) },
        on_discard,
    });
}

/// It has no guard: nothing here panics or needs dropping, so an error may jump straight past it.
#[allow(clippy::too_many_arguments, reason = "PostgreSQL sets the signature")]
unsafe extern "C-unwind" fn on_utility(
    statement: *mut PlannedStmt,
    text: *const c_char,
    is_shared: bool,
    context: ProcessUtilityContext::Type,
    parameters: ParamListInfo,
    environment: *mut QueryEnvironment,
    receiver: *mut DestReceiver,
    completion: *mut QueryCompletion,
) {
    let hook = HOOK.get();
    let run = (hook.and_then(|it| it.previous)).unwrap_or(standard_ProcessUtility);
    // SAFETY: PostgreSQL passes a utility statement, whose tag is checked before the cast. It is
    // read first, because running it may free it. The arguments go on as they came.
    unsafe {
        let utility = (*statement).utilityStmt;
        let discards = pgrx::is_a(utility, NodeTag::T_DiscardStmt)
            && matches!(
                (*utility.cast::<pg_sys::DiscardStmt>()).target,
                DISCARD_ALL | DISCARD_SEQUENCES
            );
        run(
            statement,
            text,
            is_shared,
            context,
            parameters,
            environment,
            receiver,
            completion,
        );
        if let Some(hook) = hook.filter(|_| discards) {
            (hook.on_discard)();
        }
    }
}
