// Shop migrates, fills the table through GORM, and prints the keys that came through JSON.
package main

import (
	"encoding/json"
	"fmt"
	"log"

	"gorm.io/driver/postgres"
	"gorm.io/gorm"
)

// Order is the model that the manual gives.
type Order struct {
	ID   int64  `gorm:"primaryKey;autoIncrement:false;default:snowflake_nextval()" json:"id,string"`
	Item string `json:"item"`
}

func migrate(db *gorm.DB) error {
	if err := db.Exec("CREATE EXTENSION IF NOT EXISTS snowid").Error; err != nil {
		return err
	}
	return db.AutoMigrate(&Order{})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// throughJSON returns what a reader with no types, such as a browser, makes of the rows.
func throughJSON(rows any) []map[string]any {
	text, err := json.Marshal(rows)
	check(err)
	var read []map[string]any
	check(json.Unmarshal(text, &read))
	return read
}

// checkStockModel shows that a model with no tags loses keys in JSON.
func checkStockModel(db *gorm.DB) {
	var rows []struct{ ID int64 }
	check(db.Table("orders").Find(&rows).Error)
	distinct := map[any]bool{}
	for _, row := range throughJSON(rows) {
		distinct[row["ID"]] = true
	}
	if len(distinct) == len(rows) {
		log.Fatal("neighbouring keys should have merged")
	}
}

func main() {
	db, err := gorm.Open(postgres.Open(""))
	check(err)
	check(migrate(db))
	check(migrate(db))

	book := Order{Item: "book"}
	check(db.Create(&book).Error)
	batch := make([]Order, 100)
	for n := range batch {
		batch[n].Item = fmt.Sprint("item ", n)
	}
	check(db.Create(&batch).Error)
	checkStockModel(db)

	var found Order
	check(db.First(&found, book.ID).Error)
	for _, order := range throughJSON(append(batch, found)) {
		fmt.Printf("%s|%s\n", order["id"], order["item"])
	}
}
