//! Builds the row of `snowflake_decode`. pgrx returns such a row only as a set, and a function
//! that returns a set cannot serve in an index, a generated column or a `WHERE` clause.
//!
//! All its rows have one header, so Postgres forms the first and the rest copy that.

use std::mem::offset_of;
use std::ptr;

use pgrx::{IntoHeapTuple, PgMemoryContexts, pg_sys};
use snowid_core::layout::Decoded;

use crate::pg::clock::to_timestamptz;

/// A `HeapTupleHeaderData` with no bitmap of nulls, and its padding.
type Header = [u64; 3];

#[repr(C)]
struct Row {
    header: Header,
    created_at: i64,
    fields: [i32; 3],
}

/// `decoded` as the result of `call`.
///
/// # Safety
/// `call` is a running call of `snowflake_decode`.
#[inline]
pub unsafe fn of(decoded: Decoded, call: pg_sys::FunctionCallInfo) -> pg_sys::Datum {
    // SAFETY: by the contract above, and nothing else uses its `fn_extra`. `palloc` gives room for
    // a `Row`, aligned for any type.
    unsafe {
        let function = (*call).flinfo;
        if (*function).fn_extra.is_null() {
            (*function).fn_extra = first_header(call).cast();
        }
        let row = pg_sys::palloc(size_of::<Row>()).cast::<Row>();
        row.write(Row {
            header: *(*function).fn_extra.cast(),
            created_at: to_timestamptz(decoded.created_at),
            fields: [decoded.node, decoded.worker, decoded.sequence],
        });
        row.into()
    }
}

/// The header of a row of the function's `OUT` parameters, which lasts as long as its `fn_extra`.
///
/// # Safety
/// `call` is a running call of `snowflake_decode`.
#[cold]
unsafe fn first_header(call: pg_sys::FunctionCallInfo) -> *mut Header {
    // SAFETY: by the contract above, and the install script declares these four columns.
    unsafe {
        PgMemoryContexts::For((*(*call).flinfo).fn_mcxt).switch_to(|_| {
            let mut descriptor = ptr::null_mut();
            pg_sys::get_call_result_type(call, ptr::null_mut(), &mut descriptor);
            assert!(!descriptor.is_null(), "the function must return a row");
            let tuple = *(0_i64, 0, 0, 0).into_heap_tuple(pg_sys::BlessTupleDesc(descriptor));
            let length = offset_of!(Row, fields) + size_of::<[i32; 3]>();
            assert_eq!(
                tuple.t_len as usize, length,
                "the row must be laid out as `Row`"
            );
            tuple.t_data.cast()
        })
    }
}
