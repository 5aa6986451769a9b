// The field numbers of proto/brainyard.proto that this client uses.
namespace Brainyard
{
    static class ValueField
    {
        public const int Boolean = 1, Integer = 2, Unsigned = 3, Number = 4, Text = 5, List = 6, Map = 7;
    }
    static class ListField
    {
        public const int Items = 1;
    }
    static class MapField
    {
        public const int Keys = 1, Values = 2;
    }
    static class RequestField
    {
        public const int Ref = 1, World = 2, Hello = 3, Open = 4, Tick = 5, List = 8, Export = 9, Close = 10;
    }
    static class HelloField
    {
        public const int Token = 2;
    }
    static class OpenField
    {
        public const int Seed = 1, Fresh = 3, Epoch = 4, MinTick = 5;
    }
    static class TickField
    {
        public const int Tick = 1, Time = 2, Ack = 3, Version = 4, Changes = 5;
    }
    static class ExportField
    {
        public const int Agents = 1;
    }
    static class ChangesField
    {
        public const int Names = 1, Despawn = 2, Spawn = 3, Control = 4, Shared = 5, Forget = 6, Entities = 7;
        public const int Columns = 9, Results = 10, Events = 11;
    }
    static class VarField
    {
        public const int Key = 1, Value = 2;
    }
    static class SpawnField
    {
        public const int Agent = 1, Tree = 2, Brain = 3, Group = 5, Every = 6;
    }
    static class ControlField
    {
        public const int Agent = 1, Enabled = 2, Tree = 3, Reset = 4, Group = 5, Paused = 6, Every = 7;
    }
    static class BlockField
    {
        public const int Ids = 1, Vars = 2;
    }
    static class ColumnField
    {
        public const int Key = 1, Numbers = 2, Values = 7;
    }
    static class ResultField
    {
        public const int Agent = 1, Id = 2, Success = 3, Values = 4;
    }
    static class EventField
    {
        public const int Agent = 1, Group = 2, Name = 3, Data = 4;
    }
    static class ReplyField
    {
        public const int Ref = 1, Welcome = 3, Opened = 4, Commands = 5, Agents = 8, Exported = 9, Error = 12,
                         More = 13;
    }
    static class OpenedField
    {
        public const int Tick = 1, Time = 2, Epoch = 5;
    }
    static class CommandsField
    {
        public const int Tick = 1, Version = 3, Durable = 4, ErrorsLeftOut = 5, Names = 6, Agents = 7, Actions = 8;
        public const int Ids = 9, ArgumentCounts = 10, ArgumentKeys = 11, ArgumentValues = 12, Errors = 13;
    }
    static class TickErrorField
    {
        public const int Code = 1, Message = 2, Agent = 3;
    }
    static class AgentsField
    {
        public const int Agents = 1;
    }
    static class AgentField
    {
        public const int Agent = 1, Tree = 2, Awaiting = 3;
    }
    static class AwaitedField
    {
        public const int Id = 1, Action = 2, Args = 3;
    }
    static class ExportedField
    {
        public const int Brains = 2;
    }
    static class ErrorField
    {
        public const int Code = 1, Message = 2, Address = 4;
    }
}
