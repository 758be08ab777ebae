//! Rails's Active Record.

use harness::output;

use crate::programs::{copy_of, owner};
use crate::{orders, recipe};

#[test]
fn rails_goes_through_its_whole_cycle_with_no_superuser() {
    let [migration, keys, json] = recipe::page("docs/rails.md");
    recipe::assert_quotes(&migration, "rails/migrate/20260101000000_enable_snowid.rb");
    for block in [keys, json] {
        recipe::assert_quotes(&block, "rails/application.rb");
    }
    orders::fresh_and_updated(|server| {
        let project = copy_of("rails");
        let read_back = output(owner("ruby", server).current_dir(&project).arg("cycle.rb"));
        orders::assert_stored(&mut orders::shop(server), orders::NODE, &read_back);
    });
}
