package strategies

import "strconv"

var spaceNames = [...]string{
	SpaceRow: "row:", SpacePage: "page:", SpaceLock: "lock:row:", SpacePageLock: "lock:page:",
	SpaceRefreshLock: "refresh:row:", SpacePageRefreshLock: "refresh:page:", SpaceFilter: "filter:",
}

// AppendName appends the key as a person would write it, given the words for its id and its part.
// A space above Spaces belongs to a later version of the app.
func (k Key) AppendName(name []byte, id, part string) []byte {
	if version := int64(k.Space / Spaces); version > 0 {
		name = append(strconv.AppendInt(append(name, 'v'), version+1, 10), ':')
	}
	switch space := k.Space % Spaces; {
	case k == FilterKey:
		return append(name, "filter"...)
	case int(space) < len(spaceNames):
		name = append(name, spaceNames[space]...)
	default:
		name = append(strconv.AppendInt(append(name, "space"...), int64(space), 10), ':')
	}
	if name = append(name, id...); part != "" {
		name = append(append(name, ':'), part...)
	}
	if k.Copy > 0 {
		name = strconv.AppendInt(append(name, ":copy:"...), int64(k.Copy), 10)
	}
	return name
}
