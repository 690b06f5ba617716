#include "memory.h"
#include "ptx.h"

#include <cstring>
#include <set>
#include <sstream>
#include <unordered_map>

namespace {

uint32_t round_up(uint32_t value, uint32_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

bool parse_type(const std::string &word, Type &type) {
    static const std::map<std::string, Type> types = [] {
        std::map<std::string, Type> all = {
            {"pred", {'p', 1}}, {"bf16", {'g', 16}}, {"f16x2", {'f', 16, true}}, {"bf16x2", {'g', 16, true}}};
        for (uint8_t bits : {8, 16, 32, 64})
            for (char kind : {'b', 'u', 's', 'f'})
                all[kind + std::to_string(bits)] = {kind == 'b' ? 'u' : kind, bits};
        return all;
    }();
    auto found = types.find(word);
    if (found != types.end())
        type = found->second;
    return found != types.end();
}

class Parser {
public:
    Parser(const char *text, Module &into) : at(text), module(into) { advance(); }

    void parse() {
        while (!token.empty()) {
            if (accept(".version") || accept(".target") || accept(".address_size"))
                advance();
            else if (token == ".entry" || token == ".func")
                parse_function(take() == ".entry");
            else if (token == ".global" || token == ".const" || token == ".shared")
                parse_variable();
            else if (!accept(".visible") && !accept(".extern") && !accept(".weak"))
                refuse(token);
        }
    }

private:
    struct Declared {
        std::string name;
        Type type;
        uint32_t alignment, bytes;
    };

    [[noreturn]] void refuse(const std::string &what) const {
        throw Fault("line " + std::to_string(line) + " of the PTX: the simulator does not know " + what);
    }

    void advance() {
        for (; isspace(*at) || !strncmp(at, "//", 2); at = *at == '/' ? strchrnul(at, '\n') : at + 1)
            line += *at == '\n';
        const char *start = at;
        while (isalnum(*at) || (*at && strchr("_$%.", *at)) ||
               (at[0] == ':' && (at[1] == ':' || at[-1] == ':')))
            at++;
        if (at == start && *at)
            at = *at == '"' ? strchr(at + 1, '"') + 1 : at + 1;
        token.assign(start, at);
    }

    std::string take() {
        std::string taken = token;
        advance();
        return taken;
    }

    bool accept(const char *wanted) { return token == wanted && (advance(), true); }

    void expect(const char *wanted) {
        if (!accept(wanted))
            refuse("'" + token + "' in place of '" + wanted + "'");
    }

    uint64_t take_number() {
        bool negative = accept("-");
        std::string text = take();
        uint64_t value = text.size() > 2 && strchr("fFdD", text[1]) ? std::stoull(text.substr(2), nullptr, 16)
                                                                    : std::stoull(text, nullptr, 0);
        return negative ? -value : value;
    }

    Declared take_declaration() {
        Declared declared = {};
        for (; token[0] == '.'; advance())
            if (token == ".align")
                advance(), declared.alignment = std::stoul(token);
            else
                parse_type(token.substr(1), declared.type);
        declared.name = take();
        declared.bytes = declared.type.bits / 8;
        declared.alignment = std::max(declared.alignment, declared.bytes);
        if (accept("[")) {
            declared.bytes *= token == "]" ? 0 : take_number();
            expect("]");
        }
        return declared;
    }

    void parse_variable() {
        bool shared = token == ".shared";
        Declared declared = take_declaration();
        if (shared) {
            uint32_t offset = round_up(module.static_shared_bytes, declared.alignment);
            module.static_shared_bytes +=
                declared.bytes ? offset - module.static_shared_bytes + declared.bytes : 0;
            names[declared.name] = {ZERO, declared.bytes ? offset : dynamic_shared_start};
            return expect(";");
        }
        uint64_t address = allocate(declared.bytes, false);
        uint8_t *next =
            static_cast<uint8_t *>(memset(reach_global(address, declared.bytes), 0, declared.bytes));
        names[declared.name] = {ZERO, address};
        module.globals[declared.name] = {address, declared.bytes};
        while (!accept(";")) {
            if (accept("=") || accept("{") || accept("}") || accept(",") || accept("generic") ||
                accept("(") || accept(")"))
                continue;
            uint64_t value = take_operand().number;
            next = static_cast<uint8_t *>(mempcpy(next, &value, declared.type.bits / 8));
        }
    }

    Parameter place(const Declared &declared, uint32_t &end, Operand base) {
        uint32_t offset = round_up(end, declared.alignment);
        end = offset + declared.bytes;
        names[declared.name] = {base.reg, base.number + offset};
        return {offset, declared.bytes};
    }

    void parse_function(bool is_entry) {
        Function built;
        auto take_parameters = [&] {
            for (; !accept(")"); accept(","))
                built.parameters.push_back(
                    is_entry ? place(take_declaration(), built.parameter_bytes, {ZERO, parameter_window})
                             : place(take_declaration(), built.frame_bytes, {FRAME}));
        };
        if ((built.has_result = accept("(")))
            take_parameters();
        built.name = take();
        if (accept("("))
            take_parameters();
        while (token != "{" && token != ";")
            if (take() == ".maxntid")
                built.most_threads = take_number();
        function = &(module.functions[built.name] = built);
        if (!accept(";"))
            parse_body();
    }

    void parse_body() {
        labels.clear(), jumps.clear(), tables.clear();
        for (int depth = 0; (depth += (token == "{") - (token == "}")) > 0;) {
            if (accept("{") || accept("}"))
                continue;
            if (accept(".pragma")) {
                while (take() != ";")
                    continue;
            } else if (token == ".reg" || token.rfind(".reg.", 0) == 0) {
                parse_registers();
            } else if (token == ".shared") {
                parse_variable();
            } else if (token == ".local" || token == ".param") {
                Declared declared = take_declaration();
                place(declared, function->frame_bytes, {FRAME});
                expect(";");
            } else {
                parse_statement();
            }
        }
        advance();
        function->frame_bytes = round_up(function->frame_bytes, 64);
        for (auto &[index, label] : jumps)
            for (const std::string &target : tables.count(label) ? tables[label] : std::vector{label})
                function->code[index].operands.push_back({ZERO, labels.at(target)});
    }

    void parse_registers() {
        while (token[0] == '.')
            advance();
        for (; !accept(";"); accept(",")) {
            std::string name = take();
            if (!accept("<")) {
                names[name] = {function->registers++};
                continue;
            }
            // Numbered when they are first used, since nvcc declares many that it has optimised away.
            for (uint64_t i = 0, count = take_number(); i < count; i++)
                names[name + std::to_string(i)] = {SINK};
            expect(">");
        }
    }

    Operand take_operand() {
        static const std::map<std::string, FixedRegister> fixed = {{"_", SINK},
                                                                   {"%tid.x", THREAD_INDEX},
                                                                   {"%ntid.x", THREAD_COUNT},
                                                                   {"%ctaid.x", BLOCK_INDEX},
                                                                   {"%nctaid.x", BLOCK_COUNT},
                                                                   {"%globaltimer", CLOCK}};
        if (token == "-" || isdigit(token[0]))
            return {ZERO, take_number()};
        if (fixed.count(token))
            return {fixed.at(take())};
        if (!names.count(token))
            refuse(token);
        Operand &named = names[take()];
        if (named.reg == SINK)
            named.reg = function->registers++;
        return {named.reg, named.number + (accept("+") ? take_number() : 0)};
    }

    void decode(const std::string &name, Instruction &instruction) {
#define NAMED(name) {#name, op_##name},
        static const std::map<std::string, Operation> operations = {PTX_OPERATIONS(NAMED){"bar", op_barrier}};
#undef NAMED
#define NAMED(name) {#name, with_##name},
        static const std::map<std::string, Modifier> modifiers = {
            PTX_MODIFIERS(NAMED){"const", with_global}, {"ls", with_le}, {"hs", with_ge}};
#undef NAMED
        // These make no difference here, or are the only form that there is.
        static const std::set<std::string> plain = {
            "rn", "approx", "full", "uni",  "sync", "aligned",  "volatile", "nc",    "v2",
            "v4", "idx",    "r",    "wrap", "gl",   "sc",       "gpu",      "noftz", "async",
            "cg", "bulk",   "L2",   "m8n8", "x4",   "m16n8k16", "row",      "col"};
        std::istringstream words(name);
        std::string word;
        std::getline(words, word, '.');
        if (!operations.count(word))
            refuse(name);
        instruction.operation = operations.at(word);
        while (std::getline(words, word, '.')) {
            Type type;
            if (parse_type(word, type))
                (instruction.type.bits ? instruction.source_type.bits ? type : instruction.source_type
                                       : instruction.type) = type;
            else if (modifiers.count(word))
                instruction.modifiers |= uint64_t{1} << modifiers.at(word);
            else if (!plain.count(word) && !(word == "or" && instruction.operation == op_barrier))
                refuse(name);
        }
    }

    void parse_statement() {
        Instruction instruction = {};
        instruction.line = line;
        if (accept("@")) {
            instruction.negated = accept("!");
            instruction.guard = take_operand().reg;
        }
        std::string name = take();
        if (accept(":")) {
            labels[name] = function->code.size();
            if (accept(".branchtargets"))
                for (; !accept(";"); accept(","))
                    tables[name].push_back(take());
            return;
        }
        decode(name, instruction);
        bool jumps_away = instruction.operation == op_bra || instruction.operation == op_brx;
        while (!accept(";")) {
            if (accept("}")) {
                if (!first_ended)
                    instruction.results = instruction.operands.size();
                in_vector = false;
            } else if (accept("{")) {
                in_vector = true;
            } else if (accept(",")) {
                first_ended |= !in_vector;
            } else if (accept("|")) {
                instruction.results = 2;
            } else if (accept("[") || accept("]") || accept("(") || accept(")")) {
                continue;
            } else if (jumps_away && token[0] != '%') {
                jumps.emplace_back(function->code.size(), take());
            } else if (instruction.operation == op_call && module.functions.count(token)) {
                instruction.callee = &module.functions[take()];
            } else {
                instruction.operands.push_back(take_operand());
            }
        }
        first_ended = false;
        if (instruction.operation == op_call && !instruction.callee)
            refuse("a call through a pointer");
        function->code.push_back(instruction);
    }

    const char *at;
    uint32_t line = 1;
    std::string token;
    Module &module;
    Function *function = nullptr;
    std::unordered_map<std::string, Operand> names;
    std::map<std::string, uint64_t> labels;
    std::map<std::string, std::vector<std::string>> tables;
    std::vector<std::pair<size_t, std::string>> jumps;
    bool in_vector = false, first_ended = false;
};

} // namespace

void parse_ptx(const char *text, Module &module) {
    Parser(text, module).parse();
}
