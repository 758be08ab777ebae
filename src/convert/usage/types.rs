//! What PostgreSQL's catalog caches and its parser say about types. Nothing here takes a lock.
//!
//! Every function that is called takes any OID, and raises an error or returns 0 for a wrong one.

use std::ffi::{CStr, c_char, c_int};
use std::ptr;

use pgrx::pg_sys::{self, CoercionContext, FuncDetailCode, List, Oid};

use crate::pg::text;

pub const BIGINT: u32 = pg_sys::INT8OID.to_u32();
pub const BOOLEAN: u32 = pg_sys::BOOLOID.to_u32();
pub const INTEGER: u32 = pg_sys::INT4OID.to_u32();
pub const NUMERIC: u32 = pg_sys::NUMERICOID.to_u32();
pub const RECORD: u32 = pg_sys::RECORDOID.to_u32();
pub const TEXT: u32 = pg_sys::TEXTOID.to_u32();
pub const UNKNOWN: u32 = pg_sys::UNKNOWNOID.to_u32();

/// The digits of the longest ID.
pub const DIGITS: u32 = 19;
/// The room of a type that takes any ID, and any text that has one.
pub const ANY_LENGTH: u32 = u32::MAX;

/// How many digits or characters always fit in a type, or in the elements of an array.
pub fn room(type_id: u32, mut modifier: i32) -> u32 {
    // SAFETY: see the top.
    let base = unsafe {
        let base = pg_sys::getBaseTypeAndTypmod(type_id.into(), &mut modifier);
        match pg_sys::get_element_type(base) {
            pg_sys::InvalidOid => base,
            element => pg_sys::getBaseTypeAndTypmod(element, &mut modifier),
        }
    };
    // Most modifiers start with the size of a header.
    match (base, u32::try_from(modifier - 4)) {
        (pg_sys::CHAROID, _) => 1,
        (pg_sys::INT2OID, _) => 4,
        (pg_sys::FLOAT4OID, _) => 6,
        (pg_sys::INT4OID | pg_sys::OIDOID | pg_sys::INT4RANGEOID, _) => 9,
        (pg_sys::FLOAT8OID, _) => 15,
        (pg_sys::MONEYOID, _) => 16,
        (pg_sys::BITOID | pg_sys::VARBITOID, _) if (0..64).contains(&modifier) => 0,
        (pg_sys::VARCHAROID | pg_sys::BPCHAROID, Ok(length)) => length,
        (pg_sys::NUMERICOID, Ok(both)) => match (both >> 16).saturating_sub(both & 0x7ff) {
            DIGITS.. => ANY_LENGTH,
            digits => digits,
        },
        _ => ANY_LENGTH,
    }
}

/// False for the types of which no value is a key or has one, such as truth values and times.
pub fn can_carry_keys(type_id: u32) -> bool {
    let (mut category, mut is_preferred, element) = (0, false, element(type_id).into());
    // SAFETY: see the top.
    unsafe { pg_sys::get_type_category_preferred(element, &mut category, &mut is_preferred) };
    !b"BDEGIT".contains(&(category as u8)) && ![pg_sys::VOIDOID, pg_sys::UUIDOID].contains(&element)
}

/// The type of an array's elements, or the type itself. Domains are seen through.
pub fn element(type_id: u32) -> u32 {
    // SAFETY: see the top.
    unsafe {
        let element = pg_sys::get_base_element_type(type_id.into());
        let is_array = element != pg_sys::InvalidOid;
        pg_sys::getBaseType(if is_array { element } else { type_id.into() }).to_u32()
    }
}

pub fn is_array(type_id: u32) -> bool {
    // SAFETY: see the top.
    unsafe { pg_sys::get_base_element_type(type_id.into()) != pg_sys::InvalidOid }
}

/// The array of a type, or an array itself.
pub fn array_of(type_id: u32) -> u32 {
    // SAFETY: see the top.
    unsafe { pg_sys::get_promoted_array_type(type_id.into()) }.to_u32()
}

/// Whether it is `smallint` or `integer`, or an array of one.
pub fn is_narrow(type_id: u32) -> bool {
    [pg_sys::INT2OID.to_u32(), INTEGER].contains(&element(type_id))
}

/// The same, or `bigint`.
pub fn is_integer(type_id: u32) -> bool {
    is_narrow(type_id) || element(type_id) == BIGINT
}

pub fn is_float(type_id: u32) -> bool {
    [pg_sys::FLOAT4OID, pg_sys::FLOAT8OID].contains(&element(type_id).into())
}

/// The table, view or composite type that a row type stands for.
pub fn relation(type_id: u32) -> Option<u32> {
    // SAFETY: see the top.
    let relation = unsafe { pg_sys::get_typ_typrelid(pg_sys::getBaseType(type_id.into())) };
    Some(relation.to_u32()).filter(|relation| *relation != 0)
}

pub fn is_view(relation: u32) -> bool {
    // SAFETY: see the top.
    b"vm".contains(&(unsafe { pg_sys::get_rel_relkind(relation.into()) } as u8))
}

/// A column's type and its modifier.
pub fn of_column(relation: u32, number: i16) -> (u32, i32) {
    let (mut type_id, mut modifier, mut collation) = (Oid::INVALID, -1, Oid::INVALID);
    // SAFETY: see the top.
    unsafe {
        pg_sys::get_atttypetypmodcoll(
            relation.into(),
            number,
            &mut type_id,
            &mut modifier,
            &mut collation,
        )
    };
    (type_id.to_u32(), modifier)
}

/// Whether a relation has a column of this number that has not been dropped.
pub fn has_column(relation: u32, number: i16) -> bool {
    // SAFETY: see the top.
    unsafe { pg_sys::get_atttype(relation.into(), number) != Oid::INVALID }
}

pub fn column_numbers(relation: u32) -> Vec<i16> {
    // SAFETY: see the top. A dropped column keeps a name.
    let is_used =
        |number: &i16| !unsafe { pg_sys::get_attname(relation.into(), *number, true) }.is_null();
    let numbers = (1..).take_while(is_used);
    numbers.filter(|it| has_column(relation, *it)).collect()
}

/// Words for a column, such as "column orders.code".
pub fn column_name(relation: u32, number: i16) -> String {
    // SAFETY: see the top.
    let column = text(unsafe { pg_sys::get_attname(relation.into(), number, true) });
    format!("column {}.{column}", relation_name(relation))
}

pub fn relation_name(relation: u32) -> String {
    // SAFETY: see the top.
    text(unsafe { pg_sys::get_rel_name(relation.into()) })
}

pub fn name(type_id: u32) -> String {
    name_with(type_id, -1)
}

pub fn name_with(type_id: u32, modifier: i32) -> String {
    // SAFETY: see the top.
    text(unsafe { pg_sys::format_type_with_typemod(type_id.into(), modifier) })
}

pub fn function_name(function: u32) -> String {
    // SAFETY: see the top.
    text(unsafe { pg_sys::get_func_name(function.into()) })
}

pub fn operator_name(operator: u32) -> String {
    // SAFETY: see the top.
    text(unsafe { pg_sys::get_opname(operator.into()) })
}

/// The types of a function's input arguments.
pub fn parameters(function: u32) -> Vec<u32> {
    let (mut types, mut count) = (ptr::null_mut(), 0);
    // SAFETY: the call sets `types` to an array of `count`.
    unsafe {
        pg_sys::get_func_signature(function.into(), &mut types, &mut count);
        (0..count as usize)
            .map(|n| (*types.add(n)).to_u32())
            .collect()
    }
}

pub fn can_cast(from: u32, to: u32) -> bool {
    let context = CoercionContext::COERCION_EXPLICIT;
    // SAFETY: each list has the one type that is stated.
    unsafe { pg_sys::can_coerce_type(1, &from.into(), &to.into(), context) }
}

/// The function that `function`'s name finds for `arguments`, and the type of its result. The last
/// arguments are passed by `names`.
pub fn of_call(
    function: u32,
    arguments: &[u32],
    names: &[String],
    is_variadic: bool,
) -> Option<(u32, u32)> {
    let mut actual: Vec<Oid> = arguments.iter().map(|id| Oid::from(*id)).collect();
    let count = actual.len() as c_int;
    let [mut found, mut result, mut variadic] = [pg_sys::InvalidOid; 3];
    let mut defaults = ptr::null_mut();
    let (mut is_set, mut spread, mut declared) = (false, 0, ptr::null_mut());
    // SAFETY: `actual` has `count` types, and so has `declared` once a function is found. The names
    // are terminated copies in the current memory context.
    unsafe {
        let mut name = append(ptr::null_mut(), pg_sys::get_func_name(function.into()));
        if !pg_sys::FunctionIsVisible(function.into()) {
            let schema = pg_sys::get_namespace_name(pg_sys::get_func_namespace(function.into()));
            name = pg_sys::list_concat(append(ptr::null_mut(), schema), name);
        }
        let names = names.iter().fold(ptr::null_mut(), |list, name| {
            pg_sys::lappend(list, pg_sys::pstrdup(text::encode(name).as_ptr()).cast())
        });
        let code = pg_sys::func_get_detail(
            name,
            ptr::null_mut(),
            names,
            count,
            actual.as_mut_ptr(),
            !is_variadic,
            true,
            false,
            &mut found,
            &mut result,
            &mut is_set,
            &mut spread,
            &mut variadic,
            &mut declared,
            &mut defaults,
        );
        if [
            FuncDetailCode::FUNCDETAIL_NOTFOUND,
            FuncDetailCode::FUNCDETAIL_MULTIPLE,
        ]
        .contains(&code)
        {
            return None;
        }
        let result = pg_sys::enforce_generic_type_consistency(
            actual.as_ptr(),
            declared,
            count,
            result,
            false,
        );
        Some((found.to_u32(), result.to_u32()))
    }
}

/// The type that an operator of the same name gives for two operands, if there is one.
pub fn of_operation(operator: u32, operands: [u32; 2]) -> Option<u32> {
    let actual = operands.map(Oid::from);
    // SAFETY: the name is terminated, the row that `oper` gives is released, and both lists have two types.
    unsafe {
        let signature = pg_sys::format_operator(operator.into());
        let end = CStr::from_ptr(signature)
            .to_bytes()
            .iter()
            .position(|c| *c == b'(')?;
        let name = pg_sys::pnstrdup(signature, end);
        let mut parts = ptr::null_mut();
        pg_sys::SplitIdentifierString(name, b'.' as c_char, &mut parts);
        let parts = pgrx::PgList::<c_char>::from_pg(parts);
        let name = parts
            .iter_ptr()
            .fold(ptr::null_mut(), |list, part| append(list, part));
        let row = pg_sys::oper(ptr::null_mut(), name, actual[0], actual[1], true, -1);
        if row.is_null() {
            return None;
        }
        let found = pg_sys::oprid(row);
        pg_sys::ReleaseSysCache(row);
        let [mut left, mut right] = [pg_sys::InvalidOid; 2];
        pg_sys::op_input_types(found, &mut left, &mut right);
        let (mut declared, result) = ([left, right], pg_sys::get_op_rettype(found));
        Some(
            pg_sys::enforce_generic_type_consistency(
                actual.as_ptr(),
                declared.as_mut_ptr(),
                2,
                result,
                false,
            )
            .to_u32(),
        )
    }
}

/// Raises an error if the stack is nearly used up, or the statement is cancelled.
pub fn check_depth() {
    pgrx::check_for_interrupts!();
    // SAFETY: it takes nothing.
    unsafe { pg_sys::check_stack_depth() }
}

/// # Safety
/// `list` is a list of strings or null, and `part` is terminated and outlives it.
unsafe fn append(list: *mut List, part: *mut c_char) -> *mut List {
    // SAFETY: as stated.
    unsafe { pg_sys::lappend(list, pg_sys::makeString(part).cast()) }
}

/// A string that PostgreSQL gave, which may be null.
pub(super) fn text(string: *const c_char) -> String {
    match string.is_null() {
        true => String::new(),
        // SAFETY: PostgreSQL's strings are terminated.
        false => text::decode(unsafe { CStr::from_ptr(string) }),
    }
}
