//! pandas, with a CSV file and a workbook.

use harness::output;
use tempfile::TempDir;

use crate::programs::{application, installed, source};
use crate::{orders, recipe};

#[test]
fn nullable_keys_come_whole_through_pandas_a_csv_file_and_a_workbook() {
    let program = "python/pandas_orders.py";
    recipe::assert_page_quotes::<5>("docs/pandas.md", program);
    let (server, folder) = (orders::server_with_table(), TempDir::new().unwrap());
    let mut python = application(installed("pandas/bin/python"), &server);
    let read_back = output(python.current_dir(&folder).arg(source(program)));
    orders::assert_stored(&mut server.connect(), orders::NODE, &read_back);
}
