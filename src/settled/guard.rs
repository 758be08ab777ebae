//! The trigger that keeps a row out of an outbox if a poller could miss it.

use std::ffi::CStr;

use pgrx::pg_sys::{self, FunctionCallInfo, HeapTuple, TriggerData};
use snowid_core::error::OutboxError;

use super::announce::holds_back;
use crate::pg::text;

/// Fails unless `call` is that of a trigger, for a row whose ID is unchanged or not yet settled.
pub fn guard_outbox(call: FunctionCallInfo) -> Result<(), OutboxError> {
    // SAFETY: `call` is the running call. A trigger's data has its table, as many arguments as it
    // says, the row, and for an update the new row too. The column is checked to be a `bigint`.
    unsafe {
        let data = pgrx::called_as_trigger(call).then(|| &*(*call).context.cast::<TriggerData>());
        let data = data.ok_or(OutboxError::WrongCall)?;
        let (old, new) = rows(data).ok_or(OutboxError::WrongCall)?;
        let name = match (*data.tg_trigger).tgnargs {
            0 => c"id",
            1 => CStr::from_ptr(*(*data.tg_trigger).tgargs),
            _ => return Err(OutboxError::WrongCall),
        };
        let relation = &*data.tg_relation;
        let table = || text::decode(CStr::from_ptr((*relation.rd_rel).relname.data.as_ptr()));

        let place = pg_sys::SPI_fnumber(relation.rd_att, name.as_ptr());
        let type_at = |place| pg_sys::getBaseType(pg_sys::SPI_gettypeid(relation.rd_att, place));
        if place <= 0 || type_at(place) != pg_sys::INT8OID {
            let (table, column) = (table(), text::decode(name));
            return Err(OutboxError::NoColumn { table, column });
        }
        let id_in = |row| {
            let mut is_null = false;
            let value = pg_sys::SPI_getbinval(row, relation.rd_att, place, &mut is_null);
            (!is_null).then_some(value.value() as i64)
        };
        let id = id_in(new);
        match old.map(id_in) == Some(id) || id.is_some_and(holds_back) {
            true => Ok(()),
            false => Err(OutboxError::NotHeld { table: table(), id }),
        }
    }
}

/// The old row, if any, and the new one. A trigger that fires earlier may not see the final ID.
fn rows(data: &TriggerData) -> Option<(Option<HeapTuple>, HeapTuple)> {
    let manner = data.tg_event & (pg_sys::TRIGGER_EVENT_TIMINGMASK | pg_sys::TRIGGER_EVENT_ROW);
    match data.tg_event & pg_sys::TRIGGER_EVENT_OPMASK {
        _ if manner != pg_sys::TRIGGER_EVENT_AFTER | pg_sys::TRIGGER_EVENT_ROW => None,
        pg_sys::TRIGGER_EVENT_INSERT => Some((None, data.tg_trigtuple)),
        pg_sys::TRIGGER_EVENT_UPDATE => Some((Some(data.tg_trigtuple), data.tg_newtuple)),
        _ => None,
    }
}
