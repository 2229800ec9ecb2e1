package sqlite

import (
	"database/sql/driver"
	"fmt"

	"google.golang.org/protobuf/proto"
)

// Proto lets a proto message stand as a query's argument, or as the place for a BLOB column.
type Proto struct{ proto.Message }

// Value encodes the message. An empty one is an empty BLOB, not NULL.
func (p Proto) Value() (driver.Value, error) {
	return proto.MarshalOptions{}.MarshalAppend([]byte{}, p.Message)
}

// Scan decodes a column. NULL leaves the message empty.
func (p Proto) Scan(column any) error {
	data, ok := column.([]byte)
	if !ok && column != nil {
		return fmt.Errorf("a stored %s is a %T, not a BLOB", proto.MessageName(p.Message), column)
	}
	return proto.Unmarshal(data, p.Message)
}
