//! The reading functions that stand in for arithmetic in SQL.

use pgrx::pg_sys::{self, Datum, FunctionCallInfo};
use pgrx::{IntoDatum, varlena};
use snowid_core::base32;
use snowid_core::layout::Decoded;

use crate::pg::clock::to_timestamptz;
use crate::pg::decoded_row;
use crate::pg::direct_export::{bigint, export};
use crate::pg::error::OrRaise;
use crate::pg::layout_argument::named_layout;
use crate::shmem::server_layout;

export! {
    snowflake_decode_wrapper(call) => decode(call);
    snowflake_decode_in_wrapper(call) => decoded_row::of(decode_in(call), call);
    snowflake_timestamp_in_wrapper(call) => to_timestamptz(decode_in(call).created_at).into();
    snowflake_to_base32_wrapper(call) => text(&base32::encode(bigint(call, 0)).or_raise());
}

/// # Safety
/// `call` is a running call of `snowflake_decode(bigint)`.
#[inline]
unsafe fn decode(call: FunctionCallInfo) -> Datum {
    // SAFETY: by the contract above.
    unsafe {
        let fields = server_layout().decode_unless_serial(bigint(call, 0));
        match fields.or_raise() {
            Some(fields) => decoded_row::of(fields, call),
            None => pgrx::fcinfo::pg_return_null(call),
        }
    }
}

/// # Safety
/// `call` is a running call of a strict function of a `bigint` and a `text`.
#[inline]
unsafe fn decode_in(call: FunctionCallInfo) -> Decoded {
    // SAFETY: by the contract above. A text's bytes are in place unless it is external or
    // compressed, and they last as long as the call.
    unsafe {
        let mut text = (*call).args.as_slice(2)[1].value.cast_mut_ptr();
        if varlena::varatt_is_1b_e(text) || varlena::varatt_is_4b_c(text) {
            text = pg_sys::pg_detoast_datum_packed(text);
        }
        let layout = named_layout(varlena::varlena_to_byte_slice(text));
        layout.decode(bigint(call, 0)).or_raise()
    }
}

#[inline]
fn text(ascii: &[u8]) -> Datum {
    ascii.into_datum().expect("bytes are never null")
}
