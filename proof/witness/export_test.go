package witness

// MaxRecordSize lets a test reach the limit with a small file.
var MaxRecordSize = &maxRecordSize
