// Package timezone has what the daemons agree on about time zones.
package timezone

// Default is the API's zone for an owner or a schedule that names none.
const Default = "Asia/Tokyo"
