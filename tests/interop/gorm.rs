//! GORM.

use harness::output;

use crate::programs::{installed, owner};
use crate::{orders, recipe};

#[test]
fn gorm_migrates_twice_and_takes_keys_through_json() {
    recipe::assert_page_quotes::<2>("docs/gorm.md", "gorm/main.go");
    let server = orders::server_with_shop();
    let read_back = output(&mut owner(installed("gorm"), &server));
    orders::assert_stored(&mut orders::shop(&server), orders::NODE, &read_back);
}
