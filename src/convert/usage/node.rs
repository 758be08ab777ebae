//! The parts of a node that matter to a key's values.

use pgrx::PgList;
use pgrx::pg_sys::{self, CmdType, NodeTag, ParamKind, RTEKind, SubLinkType};

use super::types::{self, text};
use crate::convert::tree::Tree;

/// A parameter's number has its variable's place in the bits below these, and a record's field above.
pub const FIELD_SHIFT: u32 = 20;

pub enum Kind<'m> {
    /// With the relation that it names, if it is a `regclass`.
    Constant(Option<u32>),
    /// Of the range at this place, from 0, in the query `up` levels above.
    Column {
        up: usize,
        range: usize,
        number: i16,
    },
    /// The variable at this place, from 0. With a `field`, from 1, it is that field of a record.
    Variable {
        place: usize,
        field: i16,
    },
    /// In the test of `x IN (SELECT ...)`, a column of the query, from 0.
    Tested(usize),
    Cast,
    Call {
        function: u32,
        arguments: Vec<Argument<'m>>,
        is_variadic: bool,
        /// An aggregate's `FILTER`.
        filter: Option<Tree<'m>>,
    },
    /// `over_array` is for `x = ANY (array)`.
    Operation {
        operator: u32,
        operands: [Tree<'m>; 2],
        over_array: bool,
    },
    /// It gives one of these values.
    Choice(Vec<Tree<'m>>),
    /// Two rows are compared, field by field.
    Comparisons(Vec<(Tree<'m>, Tree<'m>)>),
    /// `container` is the array or document, and then any value that is put in it.
    Subscript {
        container: Vec<Tree<'m>>,
        indexes: Vec<Tree<'m>>,
    },
    Field(Tree<'m>, i16),
    /// The values of a row's fields, by number. It takes the others from `base`.
    Row {
        fields: Vec<(i16, Tree<'m>)>,
        base: Option<Tree<'m>>,
    },
    Subquery {
        query: Tree<'m>,
        test: Option<Tree<'m>>,
        gives_values: bool,
    },
    Query,
    Other,
}

pub struct Argument<'m> {
    pub value: Tree<'m>,
    /// Among the function's, from 0.
    pub place: usize,
    pub name: Option<String>,
}

/// Something in a `FROM`.
pub enum Range<'m> {
    Relation(u32),
    Subquery(Tree<'m>),
    /// The calls, each with its number of columns.
    Calls(Vec<(Tree<'m>, i16)>),
    /// Of `VALUES`, or the one row that stands for a join or a grouping. A dropped column is None.
    Rows(Vec<Vec<Option<Tree<'m>>>>),
    With {
        name: String,
        up: usize,
    },
    /// Any other, with the expression that it makes rows of, as `XMLTABLE` and `JSON_TABLE` do.
    Other(Option<Tree<'m>>),
}

pub struct Query<'m> {
    /// The queries of its `WITH`, each with its name and whether it is recursive.
    pub with: Vec<(String, Tree<'m>, bool)>,
    pub ranges: Vec<Range<'m>>,
    /// The places of the ranges that a `UNION` or the like combines.
    pub branches: Vec<usize>,
    /// What it returns, with the names.
    pub columns: Vec<(String, Tree<'m>)>,
    /// The place of the range that it writes to, and the values for its columns.
    pub target: usize,
    pub assignments: Vec<(i16, Tree<'m>)>,
    /// The call of a `CALL`, its procedure, and the arguments that take its results.
    pub call: Option<(Tree<'m>, u32, Vec<Tree<'m>>)>,
    /// The nodes directly below it that `assignments` stands for.
    pub lists: Vec<Tree<'m>>,
}

/// The node as the struct `$name`, for an arm or a list in which its tag is known to be that.
macro_rules! part {
    ($tree:expr, $name:ident) => {
        &*$tree.pointer::<pg_sys::$name>()
    };
}

/// The kind of any node.
pub fn kind(node: Tree) -> Kind {
    if node.is_cast() {
        return Kind::Cast;
    }
    // SAFETY: each arm reads the struct that the tag names, whose fields are whole trees or null.
    unsafe {
        match node.tag() {
            NodeTag::T_Const => {
                let constant = part!(node, Const);
                let is_relation = constant.consttype == pg_sys::REGCLASSOID;
                Kind::Constant(is_relation.then(|| constant.constvalue.value() as u32))
            }
            NodeTag::T_Var => {
                let column = part!(node, Var);
                let (up, number) = (column.varlevelsup as usize, column.varattno);
                let range = (column.varno as usize).wrapping_sub(1);
                Kind::Column { up, range, number }
            }
            NodeTag::T_Param => {
                let parameter = part!(node, Param);
                let place = (parameter.paramid as usize).wrapping_sub(1);
                match parameter.paramkind {
                    ParamKind::PARAM_EXTERN => Kind::Variable {
                        place: place % (1 << FIELD_SHIFT),
                        field: (place >> FIELD_SHIFT) as i16,
                    },
                    ParamKind::PARAM_SUBLINK => Kind::Tested(place),
                    _ => Kind::Other,
                }
            }
            NodeTag::T_FuncExpr => {
                let it = part!(node, FuncExpr);
                call(it.funcid, Tree::all(it.args), it.funcvariadic, None)
            }
            NodeTag::T_WindowFunc => {
                let it = part!(node, WindowFunc);
                call(
                    it.winfnoid,
                    Tree::all(it.args),
                    false,
                    Tree::all(it.aggfilter).pop(),
                )
            }
            NodeTag::T_Aggref if part!(node, Aggref).aggkind as u8 == b'n' => {
                let it = part!(node, Aggref);
                let arguments = entries(it.args).map(|(_, value)| value);
                let filter = Tree::all(it.aggfilter).pop();
                call(it.aggfnoid, arguments.collect(), it.aggvariadic, filter)
            }
            // An aggregate such as percentile_disc picks one of the values that it sorts.
            NodeTag::T_Aggref if part!(node, Aggref).aggkind as u8 == b'o' => {
                let sorted = entries(part!(node, Aggref).args).map(|(_, value)| value);
                Kind::Choice(sorted.collect())
            }
            NodeTag::T_RowCompareExpr => {
                let it = part!(node, RowCompareExpr);
                let [left, right] = [it.largs, it.rargs].map(|list| Tree::all(list));
                Kind::Comparisons(left.into_iter().zip(right).collect())
            }
            NodeTag::T_OpExpr | NodeTag::T_DistinctExpr => {
                operation(part!(node, OpExpr).opno, node, false)
            }
            NodeTag::T_ScalarArrayOpExpr => {
                operation(part!(node, ScalarArrayOpExpr).opno, node, true)
            }
            NodeTag::T_CoalesceExpr
            | NodeTag::T_MinMaxExpr
            | NodeTag::T_ArrayExpr
            | NodeTag::T_CollateExpr => Kind::Choice(node.children()),
            NodeTag::T_NullIfExpr => Kind::Choice(node.children()[..1].to_vec()),
            NodeTag::T_CaseExpr => {
                let it = part!(node, CaseExpr);
                let arms = Tree::all(it.args).into_iter();
                let results = arms
                    .map(|arm| part!(arm, CaseWhen).result)
                    .chain([it.defresult]);
                Kind::Choice(results.flat_map(|result| Tree::all(result)).collect())
            }
            NodeTag::T_SubscriptingRef => {
                let it = part!(node, SubscriptingRef);
                let container = [it.refexpr, it.refassgnexpr]
                    .map(|it| Tree::all(it))
                    .concat();
                let indexes = [it.refupperindexpr, it.reflowerindexpr].map(|it| Tree::all(it));
                Kind::Subscript {
                    container: container.into_iter().map(Tree::as_written).collect(),
                    indexes: indexes.concat(),
                }
            }
            NodeTag::T_FieldSelect => {
                Kind::Field(node.children()[0], part!(node, FieldSelect).fieldnum)
            }
            NodeTag::T_RowExpr => {
                // A dropped column has a null in its place.
                let relation = types::relation(node.type_id());
                let is_there = |number: &i16| {
                    relation.is_none_or(|relation| types::has_column(relation, *number))
                };
                let fields = (1..).zip(node.children());
                Kind::Row {
                    fields: fields.filter(|(number, _)| is_there(number)).collect(),
                    base: None,
                }
            }
            NodeTag::T_FieldStore => {
                let it = part!(node, FieldStore);
                let numbers = (0..).map(|place| pg_sys::list_nth_int(it.fieldnums, place) as i16);
                let fields = Tree::all(it.newvals).into_iter().zip(numbers);
                Kind::Row {
                    fields: fields.map(|(value, number)| (number, value)).collect(),
                    base: Tree::all(it.arg).pop(),
                }
            }
            NodeTag::T_SubLink => {
                let it = part!(node, SubLink);
                Kind::Subquery {
                    query: Tree::all(it.subselect)[0],
                    test: Tree::all(it.testexpr).pop(),
                    gives_values: [SubLinkType::EXPR_SUBLINK, SubLinkType::ARRAY_SUBLINK]
                        .contains(&it.subLinkType),
                }
            }
            NodeTag::T_Query => Kind::Query,
            _ => Kind::Other,
        }
    }
}

/// The number of characters that a constant stands for: a length, or the digits of a pattern.
pub fn width(node: Tree) -> Option<u32> {
    if node.tag() != NodeTag::T_Const {
        return None;
    }
    // SAFETY: the tag names the struct, and the constant's type says what its datum is.
    unsafe {
        let constant = part!(node, Const);
        match constant.consttype {
            _ if constant.constisnull => None,
            pg_sys::INT4OID => u32::try_from(constant.constvalue.value() as i32).ok(),
            pg_sys::TEXTOID => {
                let pattern = pg_sys::text_to_cstring(constant.constvalue.cast_mut_ptr());
                let pattern = std::ffi::CStr::from_ptr(pattern).to_bytes().iter();
                Some(pattern.filter(|it| b"09".contains(it)).count() as u32)
            }
            _ => None,
        }
    }
}

fn call<'m>(
    function: pg_sys::Oid,
    arguments: Vec<Tree<'m>>,
    is_variadic: bool,
    filter: Option<Tree<'m>>,
) -> Kind<'m> {
    let argument = |(place, value): (usize, Tree<'m>)| {
        if value.tag() != NodeTag::T_NamedArgExpr {
            return Argument {
                value,
                place,
                name: None,
            };
        }
        // SAFETY: the tag names the struct.
        let named = unsafe { part!(value, NamedArgExpr) };
        Argument {
            value: value.children()[0],
            place: named.argnumber as usize,
            name: Some(text(named.name)),
        }
    };
    Kind::Call {
        function: function.to_u32(),
        arguments: arguments.into_iter().enumerate().map(argument).collect(),
        is_variadic,
        filter,
    }
}

fn operation(operator: pg_sys::Oid, node: Tree, over_array: bool) -> Kind {
    let operator = operator.to_u32();
    match node.children().try_into() {
        Ok(operands) => Kind::Operation {
            operator,
            operands,
            over_array,
        },
        // A prefix operator, such as a minus, keeps the type of an integer.
        Err(operand) if operand[0].type_id() == node.type_id() => Kind::Choice(operand),
        Err(_) => Kind::Other,
    }
}

/// The parts of a node of [`Kind::Query`].
pub fn query(node: Tree) -> Query {
    assert!(node.tag() == NodeTag::T_Query);
    // SAFETY: the tag names the struct, and each of its lists holds the one kind of node that is read.
    unsafe {
        let query = part!(node, Query);
        let with = Tree::all(query.cteList).into_iter().map(|with| {
            let with = part!(with, CommonTableExpr);
            (
                text(with.ctename),
                Tree::all(with.ctequery)[0],
                with.cterecursive,
            )
        });
        let (returned, assigned) = match query.commandType {
            CmdType::CMD_SELECT => (query.targetList, std::ptr::null_mut()),
            _ => (query.returningList, query.targetList),
        };
        let mut lists = vec![assigned];
        lists.extend(query.onConflict.as_ref().map(|it| it.onConflictSet));
        #[cfg(not(feature = "pg14"))]
        for action in Tree::all(query.mergeActionList) {
            lists.push(part!(action, MergeAction).targetList);
        }
        let assignments = lists.iter().flat_map(|list| entries(*list));
        let leaves = Tree::all(query.setOperations)
            .into_iter()
            .flat_map(|top| top.descendants(Tree::children));
        let leaves = leaves.filter(|leaf| leaf.tag() == NodeTag::T_RangeTblRef);
        let mut branches: Vec<usize> = leaves
            .map(|leaf| part!(leaf, RangeTblRef).rtindex as usize - 1)
            .collect();
        branches.sort();
        let utility = Tree::all(query.utilityStmt).pop();
        let call = utility.filter(|it| it.tag() == NodeTag::T_CallStmt);
        Query {
            with: with.collect(),
            ranges: (Tree::all(query.rtable).into_iter())
                .map(|it| range(part!(it, RangeTblEntry)))
                .collect(),
            branches,
            columns: entries(returned)
                .map(|(entry, value)| (text(entry.resname), value))
                .collect(),
            target: (query.resultRelation as usize).wrapping_sub(1),
            assignments: assignments
                .map(|(entry, value)| (entry.resno, value))
                .collect(),
            call: call.map(|it| {
                let it = part!(it, CallStmt);
                let procedure = (*it.funcexpr).funcid.to_u32();
                (Tree::all(it.funcexpr)[0], procedure, Tree::all(it.outargs))
            }),
            lists: lists.iter().flat_map(|list| Tree::all(*list)).collect(),
        }
    }
}

fn range(entry: &pg_sys::RangeTblEntry) -> Range<'_> {
    // SAFETY: each arm reads the fields that are set for its kind.
    unsafe {
        let row = |list| {
            let members = PgList::<pg_sys::Node>::from_pg(list);
            members
                .iter_ptr()
                .map(|member| Tree::all(member).pop())
                .collect()
        };
        match entry.rtekind {
            RTEKind::RTE_RELATION | RTEKind::RTE_NAMEDTUPLESTORE => {
                Range::Relation(entry.relid.to_u32())
            }
            RTEKind::RTE_SUBQUERY => Range::Subquery(Tree::all(entry.subquery)[0]),
            RTEKind::RTE_FUNCTION => {
                let calls = Tree::all(entry.functions).into_iter().map(|call| {
                    let call = part!(call, RangeTblFunction);
                    (Tree::all(call.funcexpr)[0], call.funccolcount as i16)
                });
                Range::Calls(calls.collect())
            }
            RTEKind::RTE_VALUES => Range::Rows(
                PgList::from_pg(entry.values_lists)
                    .iter_ptr()
                    .map(row)
                    .collect(),
            ),
            RTEKind::RTE_JOIN => Range::Rows(vec![row(entry.joinaliasvars)]),
            #[cfg(feature = "pg18")]
            RTEKind::RTE_GROUP => Range::Rows(vec![row(entry.groupexprs)]),
            RTEKind::RTE_CTE => Range::With {
                name: text(entry.ctename),
                up: entry.ctelevelsup as usize,
            },
            _ => Range::Other(Tree::all(entry.tablefunc).pop()),
        }
    }
}

/// The entries of a target list and their values, less those that only sort or group.
///
/// # Safety
/// `list` is null, or a target list that outlives the result.
unsafe fn entries<'a>(
    list: *mut pg_sys::List,
) -> impl Iterator<Item = (&'a pg_sys::TargetEntry, Tree<'a>)> {
    // SAFETY: as stated.
    let all = unsafe {
        Tree::all(list)
            .into_iter()
            .map(|entry| (part!(entry, TargetEntry), entry.children()[0]))
    };
    all.filter(|(entry, _)| !entry.resjunk)
}
