package settings

// DefaultTimeZone is the API's zone for an owner or a schedule that names none.
const DefaultTimeZone = "Asia/Tokyo"
